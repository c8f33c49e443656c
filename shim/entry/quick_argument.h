// clSetKernelArg is called so often, and does so little, that a plainly right call bypasses the lock and the usual
// path.
#pragma once

#include "driver/driver.h"

// Returns false if the call has to take the usual path after all.
bool set_argument_quickly(enum route route, const union arguments *arguments, const void *caller);
