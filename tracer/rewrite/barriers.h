// Barriers that only part of a work-group reaches. PoCL sends a whole group one way at such a branch, so arrivals are
// tallied at the conditions that certainly lead to a barrier, and not at the barrier itself.
#pragma once

#include "functions.h"

// Sets `is_among_barriers` on a kernel that can reach one, and on all that it calls.
void find_functions_among_barriers(struct function *kernel);
// Sets `before` and `after` on those of the current function's conditions that may diverge.
void mark_barrier_conditions(struct node *statement);
