// Catches kernels that run past their buffers. The caller holds the lock.
//
// Where a device works directly on the host's memory, a buffer lies between guard pages, with canaries in the slack.
// Elsewhere it is made a little longer, and the extra bytes are a canary that is read back where the program waits.
#pragma once

#include "model/commands.h"

#include <signal.h>

// Before the model hears of the call, after it has, and once the call has returned.
void guard_before_model(struct call *call, const struct function_row *row);
void guard_before(struct call *call, const struct function_row *row);
void guard_after(struct call *call, const struct function_row *row);
// For a call that has failed. If it was for a guarded buffer, puts the program's own request back and returns true.
bool guard_retry_plain(struct call *call);

// Looks at the canaries of buffers whose launches the host has waited for. With `all`, whatever that costs.
void guard_check_settled(bool all);

// What was in flight is the parent's to check.
void guard_after_fork(void);

// For the signal handler, without the lock. Returns whether the fault was on a guard page, and so can be retried.
bool guard_take_fault(const siginfo_t *info, ucontext_t *context);

// Whether an access past the end of this object will fault.
bool guard_has_pages_after(const struct object *memory);
