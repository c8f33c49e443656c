// What no query tells, found out by building a small program beside the user's.
#pragma once

#include "call/call.h"

// The size on the device of a struct that the source defines, or 0.
size_t program_struct_size(struct object *program, const char *type);
// Whether it would answer clGetKernelArgInfo if clsan had added no option.
bool driver_gives_argument_info(const struct object *program);
