// The one path that every call takes: note entry, check, forward, update the model, record.
#pragma once

#include "driver/driver.h"

uint64_t intercept(enum function function, enum route route, const uint64_t *words, const void *caller);

// The wrapper to hand out for a function. Exports need no handing out.
void *wrapper_for(enum route route, enum function function);

// Checks, records and drops the commands that have been awaited. The caller holds the lock.
void retire_settled_commands(void);
