// Whether a loop will go round again, asked from inside its body.
#pragma once

#include "rewrite/frontend/program.h"

// An expression that says so just after the body's statement at `index`, and has no effect, branch or access.
// NULL if there is none.
const char *next_turn_condition(const struct loop *loop, ptrdiff_t index);
