// Whether a loop will go round again, asked from inside its body.
#pragma once

#include "tree.h"

// libclang leaves out the parts of a `for` that are missing. NULL stands for those here.
struct loop {
    struct node *condition, *step, *body;
};

struct loop loop_parts(const struct node *statement);

// An expression that says so just after the body's statement at `index`, and has no effect, branch or access.
// NULL if there is none.
const char *next_turn_condition(const struct loop *loop, ptrdiff_t index);
