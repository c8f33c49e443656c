// The alternate stack on which clsan hears of a signal, so that a thread whose own stack has overflowed can still
// report. The program is not shown it, and its handlers do not run on it.
#pragma once

#include "base/common.h"

#include <signal.h>
#include <ucontext.h>

// For the kernel's frame, and until clsan has moved to an ample stack. Go's handlers stay here, and ask for as much.
#define SIGNAL_STACK_SIZE (32 * KIB)

// Sets memory aside for this thread. It is not used until signal_stack_install.
void signal_stack_set_aside(void *memory);
void signal_stack_for_main_thread(void);
// Makes it the thread's alternate stack whenever the program has none of its own.
void signal_stack_install(void);
void signal_stack_withdraw(void);

// sigaltstack as the program should see it.
int signal_stack_change(const stack_t *stack, stack_t *previous);

// Whether the kernel has moved to an alternate stack where it would not have for the program's own handler.
bool signal_stack_is_unasked_for(const ucontext_t *context, const struct sigaction *action);

struct signal_delivery {
    siginfo_t *info;
    ucontext_t *context;
    struct sigaction action;
    int program_errno;
};

// On the stack that was interrupted. If not, the kernel would have ended the process.
bool signal_frame_would_fit(const struct signal_delivery *delivery);
// Moves the kernel's frame to the stack that was interrupted, and goes on there with a copy of `delivery`.
// When `deliver` returns, so does the signal. All signals must be blocked.
__attribute__((noreturn)) void signal_stack_leave(void (*deliver)(const struct signal_delivery *),
                                                  const struct signal_delivery *delivery);
