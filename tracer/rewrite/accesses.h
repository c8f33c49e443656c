// Puts a check around each access, and carries each pointer's bounds along beside it.
//
// Bounds are given as an expression that is valid once the pointer has been evaluated. NULL stands for bounds that are
// not known, as for a pointer that was read from memory or made from an integer. An access through that is left alone.
#pragma once

#include "functions.h"

void visit_statement(struct node *statement);
// For an expression whose value is used. Returns the bounds if that is a pointer.
const char *visit_value(struct node *expression);

// A pointer expression whose value has been saved, so that something can be done after it has been evaluated.
struct saved_pointer {
    const char *bounds;
    const char *variable; // a pointer to char
    const char *type;     // to cast back to
    const char *pointee_size;
    enum space space;
};

// Visits it and turns it into `variable = (expression)`. The caller supplies what stands around that.
struct saved_pointer save_pointer(struct node *pointer);
// The call that gives the address, or a sink in its place.
const char *checked_address(const struct saved_pointer *pointer, const char *address, const char *size, size_t place);
// Visits it and leaves its value as it is. If its bounds are known, `destination` has them afterwards.
void hand_on_bounds(struct node *pointer, const char *destination);
