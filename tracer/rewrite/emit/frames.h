// What is added to a function as a whole: parameters, variables, and code at its start.
#pragma once

#include "rewrite/emit/edits.h"
#include "rewrite/frontend/program.h"

// The function that is being rewritten.
extern struct function *current;

const char *unique_name(void);
// Declares a variable at the top of the current function, and returns its name.
const char *temporary(const char *type);
// One that is set as the node is evaluated, and is `blank` if that is skipped.
const char *note_about(const struct node *node, const char *type, const char *blank);
// How to declare one that can hold a value of this type, or NULL. Pointers have emit/bounds.h.
const char *temporary_type(CXType type);
// One that is set to 1 or 0 when the condition is evaluated.
const char *outcome_of(const struct node *condition);
// Statements that follow those declarations, and definitions that precede the function.
void at_entry(const char *format, ...) PRINTF_LIKE(1);
void before_function(const char *format, ...) PRINTF_LIKE(1);

// An expression that is evaluated as soon as a private variable has been declared and initialised.
void after_declarator(const struct node *declaration, const char *effect);

// A parameter or a result can have a companion, such as a pointer's bounds. It is passed by address, since arguments
// are evaluated in any order. Each kind is declared before any function is rewritten.
struct companion {
    const char *name, *type;
    const char *blank; // its value until the argument sets it
    bool (*accompanies)(CXType type);
};

enum { RESULT = -1 };

void declare_companion(const struct companion *companion);
// In the current function, an lvalue for that of a parameter, by its index, or of the RESULT.
const char *own_companion(const struct companion *companion, int index);
// The variable that a call passes for it.
const char *passed_companion(const struct companion *companion, const struct node *call, int index);

// A node's text for sizeof and __typeof__, where only the types matter.
const char *unevaluated_text(const struct node *node);

// Makes the edits for all that, once the passes are through with the current function.
void finish_frame(void);
// Likewise for one of a function's declarations. `entry` is what a kernel starts with, and `more` its added parameters.
// There the macro clsan_given_NAME(index) has to give each companion.
void finish_helper_declaration(const struct node *declaration, const struct function *function);
void finish_kernel_declaration(const struct node *declaration, const struct function *kernel, const char *more,
                               const char *entry);
