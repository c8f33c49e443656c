// Keeps the objects and reads of device/ out of the program's sight: out of reference counts, and from prolonging a
// context's life.
#pragma once

#include "model/object.h"

// For a context that has ended other than in a release: with the last callback that held a part of it.
void footprint_leave_context(struct object *context);
