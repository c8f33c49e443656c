// What clGetExtensionFunctionAddress* hands out.
#pragma once

#include "model/calls.h"

// Swaps a function that clsan knows for its wrapper. For any other, notes what clsan can no longer see.
void extensions_after(struct call *call, const struct function_row *row);
