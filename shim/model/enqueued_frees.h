// clEnqueueSVMFree frees when its command runs. Any later use races with that, unless the host is holding it back.
#pragma once

#include "model/calls.h"

void free_was_enqueued(const struct call *call);
// After a user event has been set.
void frees_catch_up(void);
