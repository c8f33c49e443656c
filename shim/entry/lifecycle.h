// clsan's start and end in a process.
#pragma once

#include "driver/driver.h"

// At each call. The first in a process opens the trace and installs the handlers; the first on a thread finds its
// stack.
void lifecycle_enter(enum route route);
// With the lock, for a thread's first call, or one that finds another in progress, which may have been left for good.
void lifecycle_ready_thread(const void *anchor);
// After each enqueue.
void lifecycle_note_command(void);
