// The host clock, for the stamps that every traced call needs. The caller holds the lock.
#pragma once

#include "base/common.h"

void call_clock_start(void);
// Within some tens of nanoseconds of now_ns, at a third of its cost. It never goes back.
uint64_t call_clock_ns(void);
