// What neither a query nor the table of quirks tells, found out by trying it once. A trial that needs the device is
// made only while the program has no command on it; until then the answer is the cautious one.
#pragma once

#include "model/calls.h"

// The alignment that memory needs for this context's devices to work on it in place, or 0 if they have their own.
size_t alignment_in_place(struct object *context);
// What a buffer that was made without flags says it has.
cl_mem_flags flags_shown_for_none(struct object *context);
// Whether the queue's device would refuse to give times if the queue had no profiling.
bool driver_withholds_times(const struct object *queue);
// Whether clGetKernelArgInfo would be answered for the program if clsan had added no option.
bool driver_gives_argument_info(const struct object *program);
