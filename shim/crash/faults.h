// Whether a signal is a crash. One that has a handler is none unless the process dies of it after all.
// These run in the signal handler, without the lock.
#pragma once

#include "crash/dispositions.h"

#include <ucontext.h>

static inline bool is_fault(const siginfo_t *info) {
    return info->si_code > 0 && info->si_signo != SIGABRT && is_crash(info->si_signo);
}

// At the start. Uses the dynamic linker.
void faults_find_abort(void);

// The signal, which need not be a crash, is about to end the process.
void fault_is_fatal(const siginfo_t *info, const ucontext_t *context);

// In this order. The first shows the backtrace, unless the fault looks deliberate. `handler_return` is a return address
// that is on the stack for as long as the handler runs, which may also leave by longjmp.
void fault_has_handler(const siginfo_t *info, const ucontext_t *context);
void fault_goes_to_handler(const siginfo_t *info, const ucontext_t *context, const void *handler_return);
void fault_handler_returned(const siginfo_t *info, const ucontext_t *context);

// The process is exiting. If that is from inside a fault's handler, it did not recover.
void fault_report_unrecovered(void);
