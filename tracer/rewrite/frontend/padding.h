// The bytes of a type that hold nothing: gaps, the fourth lanes of 3-vectors, and members that the program never names.
#pragma once

#include "rewrite/frontend/program.h"

// A character for each byte, 1 for such a one and otherwise 0. Empty if there is none, or the type is very large.
const char *padding_of(CXType type);
