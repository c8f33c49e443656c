// The one path that every call takes: note entry, check, prepare, forward, commit or roll back, record.
#pragma once

#include "driver/driver.h"

uint64_t intercept(enum function function, enum route route, const uint64_t *words, const void *caller);

// The wrapper to hand out for a function. Exports need no handing out.
void *wrapper_for(enum route route, enum function function);
