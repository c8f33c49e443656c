#pragma once

#include "rewrite/frontend/types.h"

// As base/type_format.h has it. Empty unless it is a number, a vector or a struct.
const char *layout_of(CXType type);
