// The program's functions: their added parameters, and the variables that the checks need in them.
#pragma once

#include "edits.h"

struct function {
    struct node *node, *body;
    bool is_kernel;
    const char *reason;        // why a kernel that gets here cannot be checked
    struct function **callees; // an stb array
    bool needs_local_sink;
    bool is_among_barriers;

    char *declarations; // an stb array of characters
    struct edit *prologue;
    bool is_summed_up;
    // Each is 1, -1, or 0 if not worked out yet.
    signed char reaches_barrier; // certainly
    signed char synchronises;    // possibly, by a barrier or a function of the whole group
};

// The function that is being rewritten.
extern struct function *current;

// NULL for a built-in.
struct function *function_called(const struct node *call);
bool takes_pointer(const struct function *function, int index);
bool returns_pointer(const struct function *function);

// Declares a variable at the top of the current function, and returns its name.
const char *temporary(const char *type);
// The variable that holds the bounds of a pointer variable, or NULL if they cannot be followed.
const char *shadow_of(CXCursor declaration);

// Makes all the edits, and writes the K rows of tools/instrument/protocol.h.
void rewrite_functions(struct node **declarations, FILE *out);
