// kernels=exact and full: each program that has a recipe gets a copy with checks compiled in, and launches go to that.
// The program's own objects stay as they are.
#pragma once

#include "model/calls.h"

// Whether a launch will go to a checked kernel.
bool instrument_covers(const struct call *call);
