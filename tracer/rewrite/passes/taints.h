// Where the pass `values` keeps what is unset: beside a variable in a register, and in the marks of memory.
// A taint is an expression of type clsan_taint, and NULL stands for one that is certainly clean.
#pragma once

#include "rewrite/frontend/lanes.h"
#include "rewrite/passes/pass.h"

enum { WIDEST_TAINT = 64 };

extern const struct companion taint_companion;

const char *or_clean(const char *taint);
// The bytes of a value that hold something, as bits.
uint64_t bytes_of(CXType type);
// Each lane of the result is tainted as a whole if the selected one is.
const char *taint_of_lanes(const char *taint, size_t from_size, size_t to_size, size_t count, uint64_t selectors);
// An expression that reports a use of the subject. With `needed` other than 0, all of those bytes must be unset.
const char *use_of(const char *taint, uint64_t needed, const struct node *subject);

// Gives the current function's variables their taints and marks, and its parameters those of the arguments.
void begin_taints(void);
// Once it has been declared. `value` is its initialiser's taint.
void taint_declared(const struct variable *variable, const char *value);

// Each of these is for a node whose operands have been visited, and returns the taint of the node's own value.
const char *taint_of_load(struct node *node);
const char *taint_store(struct node *node, const char *value);
// For +=, ++ and their like, an atomic, and a load whose value is used at once.
void use_in_place(struct node *node, bool needs_all);
void taint_copy(struct operation *operation);
