// Catches kernels that run past their buffers.
//
// Where a device works directly on the host's memory, a buffer lies between guard pages, with canaries in the slack.
// Elsewhere it is made a little longer, and the extra bytes are a canary that is read back after the program's waits.
#pragma once

#include "model/object.h"

#include <signal.h>

// For the signal handler, without the lock. Returns whether the fault was on a guard page, and so can be retried.
bool guard_take_fault(const siginfo_t *info, ucontext_t *context);

// Whether an access past the end of this object will fault.
bool guard_has_pages_after(const struct object *memory);
