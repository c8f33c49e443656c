// What a function does to memory and to its group, in the order of evaluation. Variables in registers have no part in
// it.
#pragma once

#include "rewrite/frontend/program.h"

enum operation_kind {
    OPERATION_LOAD,
    OPERATION_STORE,
    OPERATION_UPDATE, // a load and a store, as by += or ++
    OPERATION_ATOMIC,
    OPERATION_COPY, // an asynchronous one; its call has the arguments
    OPERATION_PIXEL,
    OPERATION_BARRIER,
    OPERATION_FENCE,
    OPERATION_WAIT, // for copies
    OPERATION_KINDS,
};

struct operation {
    enum operation_kind kind;
    struct node *node; // the expression that performs it
    struct function *function;
    bool reads, writes;
    struct node *value; // that is stored, or the flags of a barrier or a fence; may be NULL

    // The rest is for the first four kinds, but that a pixel has its image as its place and its coordinates as its
    // index.
    struct node *lvalue; // as it is written; NULL for a built-in
    struct node *place;  // the smallest lvalue around that which has an address, or else a pointer
    bool place_is_pointer;
    struct node *index; // of a vload or a vstore...
    size_t stride;      // ...and the bytes that it counts
    CXType type;        // of what is at the place; for a vload or a vstore, of one lane
    size_t size, alignment;
    enum space space;
    bool is_fixed; // at a constant offset in a variable
};

static inline bool is_access(const struct operation *operation) {
    return operation->kind <= OPERATION_ATOMIC;
}

void list_operations(struct function *function);
// The lvalue that this one is a part of, or NULL if it is whole or is reached through a pointer.
struct node *enclosing_object(struct node *lvalue);
// The pointer that a whole lvalue is reached through, or NULL.
struct node *pointer_to(struct node *lvalue);
bool is_lvalue_form(const struct node *node);
