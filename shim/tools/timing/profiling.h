// Turns profiling on for every queue, and hides that from a program that did not ask for it.
#pragma once

#include "model/calls.h"

// The state is one block of arena memory.
void *profiling_prepare(struct call *call, const struct function_row *row);
void profiling_commit(struct call *call, const struct function_row *row, void *state);
// For the next command, where that saves time. It may let go of the lock.
void profiling_switch(const struct object *queue, bool is_wanted);
