// The NumPy arrays and scalars that this thread's innermost Python frames hold.
#pragma once

#include "host/variables.h"

// Shows each one whose data starts at the address.
void numpy_objects_at(uintptr_t address, variable_taker *take, void *data);
