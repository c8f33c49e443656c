// clsan's start and end in a process.
#pragma once

#include "driver/driver.h"

// At each call. The first in a process opens the trace and installs the handlers; the first on a thread finds its
// stack.
void lifecycle_enter(enum route route);
// After each enqueue.
void lifecycle_note_command(void);
