// What clsan says about a fatal signal. The caller holds the lock. Nothing here uses malloc.
#pragma once

#include "base/common.h"

#include <signal.h>
#include <ucontext.h>

bool is_stack_overflow(const siginfo_t *info, const ucontext_t *context);

// The caller closes it.
struct finding *crash_finding(const siginfo_t *info, const ucontext_t *context);
// The lock must be frozen for these two.
// Says what each thread that is stuck in a wait is waiting for.
void report_termination(int number);
// The same for the timeout option. `site` is used if no thread is in a call.
struct site;
void report_timeout(struct site *site);
