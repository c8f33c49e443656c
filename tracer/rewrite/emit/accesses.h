// Where passes put their code at an operation. One for which none has asked anything stays as it is written.
#pragma once

#include "rewrite/emit/frames.h"
#include "rewrite/frontend/operations.h"

// A variable, a pointer to char, that has the address. The access goes where it points after the code before it.
const char *access_address(struct operation *access);
// NULL if they are not known.
const char *access_bounds(const struct operation *access);

// An expression that is evaluated once the operands have been, just before the operation.
void before_access(struct operation *operation, const char *format, ...) PRINTF_LIKE(2);
// Likewise just after a store or an update. It must be of type void.
void after_access(struct operation *operation, const char *format, ...) PRINTF_LIKE(2);
// A variable that has the bytes of a store by then, or NULL.
const char *stored_value(struct operation *store);

// An asynchronous copy's operands, as variables. The count may be changed.
struct copy {
    struct copy_side {
        const char *address, *bounds, *stride, *type;
        enum space space;
    } to, from;
    const char *count, *stride, *element_size;
};

const struct copy *copy_parts(struct operation *operation);

// Makes the edits, once all passes have seen it.
void finish_operation(struct operation *operation);
