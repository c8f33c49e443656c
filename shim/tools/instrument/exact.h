// kernels=exact: each program built from source gets a twin with checks compiled in, and launches go to the twin.
// The program's own objects stay as they are. The caller holds the lock.
#pragma once

#include "call/call.h"

void exact_before(struct call *call, const struct function_row *row);
void exact_after(struct call *call, const struct function_row *row);
// For a call that has failed. If it was a twin's launch, puts the program's own kernel back and returns true.
bool exact_retry_plain(struct call *call);

// Reads the reports of the launches that are known to be complete.
void exact_check_settled(void);
// What was in flight is the parent's to check.
void exact_after_fork(void);
// Whether a launch will go to a twin.
bool exact_covers(const struct call *call);
// Whether what the driver is telling a context's callback is likely to be about a twin.
bool exact_has_provoked_driver(void);
