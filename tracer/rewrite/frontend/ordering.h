// What an operation does to the order among work-items, beyond a barrier's.
#pragma once

#include "rewrite/frontend/operations.h"

// A volatile read that a loop waits on, which is how OpenCL C 1.2 says atomic load.
bool is_polling(const struct operation *operation);
// Whether its result can tell the work-item that another has got so far.
bool acquires(const struct operation *operation);
// An atomic of OpenCL C 2.0 that is a fence too.
bool has_release_order(const struct operation *operation);
// Whether a fence or an atomic may order anything in it.
bool may_hand_over(struct function *kernel);
