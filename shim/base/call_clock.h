// The host clock, for the stamps that every traced call needs. The caller holds the lock.
#pragma once

#include "base/common.h"

void call_clock_start(void);
// Close to now_ns, and cheaper. It never goes back.
uint64_t call_clock_ns(void);
