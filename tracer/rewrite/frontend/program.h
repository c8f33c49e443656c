// The program's functions and variables.
#pragma once

#include "rewrite/frontend/tree.h"

struct variable {
    struct node *node; // its declaration
    const char *name;
    struct function *function; // NULL at program scope
    int parameter;             // its index, or -1
    enum space space;
    bool is_addressed;  // so that it can change other than by its name
    bool is_reassigned; // after its declaration
    size_t number;      // among all
};

struct function {
    struct node *node, *body;
    const char *name;
    bool is_kernel;
    bool is_called; // by another function
    bool is_needed; // by a kernel
    bool is_among_barriers;
    struct variable **parameters, **variables; // these four are stb arrays
    struct function **callees;
    struct operation **operations;
    size_t number;
};

extern struct program {
    struct node **declarations; // these three are stb arrays
    struct function **functions;
    struct variable **variables;
} program;

// Parses the joined units, and lists the operations of each function that a kernel needs.
void read_program(struct unit **units, int address_bits);

// That which a declaration or a name stands for, or NULL.
struct variable *variable_of(const struct node *node);
// Likewise, and for a call. NULL for a built-in.
struct function *function_of(const struct node *node);
// The name of the built-in that a node calls, or "".
const char *builtin_called(const struct node *node);
// An stb array of it and all that it calls, however indirectly.
struct function **functions_reached(struct function *function);
// Whether the test holds for any node of those.
bool reaches(struct function *function, bool (*test)(const struct node *node));

// Whether a node calls a barrier or a function of the whole group.
bool synchronises(const struct node *node);

// A private number, vector or pointer that is only ever used by its name.
bool is_in_register(const struct variable *variable);
bool returns_pointer(const struct function *function);

static inline struct node *argument_of(const struct node *call, ptrdiff_t index) {
    return call->children[1 + index];
}

static inline ptrdiff_t argument_count(const struct node *call) {
    return arrlen(call->children) - 1;
}
