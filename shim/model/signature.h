#pragma once

#include "model/kernels.h"

// Asks the driver, the first time for each name in a program.
struct signature *signature_of(cl_kernel handle, struct object *program, const char *given_name);
