// A binary cannot be read. So when the program saves one, its recipe is kept in the cache under the binary's hash.
#pragma once

#include "model/calls.h"

// After a clGetProgramInfo, and after a clCreateProgramWithBinary.
void binaries_saved(const struct call *call);
void binaries_loaded(const struct call *call);
