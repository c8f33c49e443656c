// The stacks that signals are handled on, so that a thread whose own has overflowed can still report.
#pragma once

#include "base/common.h"

#include <signal.h>

// The program's handlers run on it too. Only the pages that are touched take memory.
#define SIGNAL_STACK_SIZE (512 * KIB)

// Makes these pages this thread's alternate stack whenever the program has none of its own.
void signal_stack_use(void *pages);
void signal_stack_release(void);
// sigaltstack as the program should see it.
int signal_stack_change(const stack_t *stack, stack_t *previous);

// The program's alternate stack may be tiny. The caller holds the lock, and all signals are blocked meanwhile.
void run_on_report_stack(void (*function)(void));
