// Where a pointer, an image or a sampler comes from, as far as its own expression shows.
#pragma once

#include "rewrite/frontend/operations.h"

enum origin_kind {
    ORIGIN_NONE,     // a null pointer or a literal
    ORIGIN_OBJECT,   // it points into the variable
    ORIGIN_VARIABLE, // it is worked out from the value of the variable, which is in a register
    ORIGIN_CHOICE,   // the node is a ?:
    ORIGIN_CALL,     // of one of the program's functions
    ORIGIN_LOST,     // the node reads it from memory, or makes it from a number
};

struct origin {
    enum origin_kind kind;
    struct node *node;
    struct variable *variable;
};

bool has_origin(CXType type);
struct origin origin_of(struct node *expression);
struct origin origin_of_access(const struct operation *access);
