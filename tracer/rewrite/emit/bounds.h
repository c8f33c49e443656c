// Carries each pointer's bounds along beside it. Images and samplers have them too, for their names and modes.
#pragma once

#include "rewrite/emit/frames.h"
#include "rewrite/frontend/origins.h"

extern const struct companion bounds_companion;

// Each gives an expression that is valid once the pointer has been evaluated, or NULL if the bounds are not known.
const char *bounds_from(struct origin origin);
const char *bounds_of(struct node *pointer);
const char *or_unknown(const char *bounds);

// Keeps them up to date at the current function's assignments, calls and returns.
void carry_bounds(void);

// A pointer expression, whose value can be kept in a pointer to char while something else is done.
struct saved_pointer {
    const char *variable;
    const char *saving; // "variable = (...)(", which the expression follows
    const char *type;   // to cast back to
    const char *pointee_size;
    enum space space;
};

struct saved_pointer save_pointer(const struct node *pointer);
// Leaves its value as it is.
void after_evaluating(const struct node *pointer, struct saved_pointer saved, const char *effect);
