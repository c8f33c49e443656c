// Keeps clsan's handler in front of the program's, while the program sees only its own.
#pragma once

#include "base/common.h"

#include <signal.h>

void signals_install(void);
// For a forked child, which is left alone until it calls OpenCL itself.
void signals_uninstall(void);

// The interposers call these around the real function, which may have just changed a disposition.
bool signals_are_watched(int number);
void signals_disguise(int number, struct sigaction *reported);
void signals_adopt(int number);

// Called first for a SIGSEGV or SIGBUS. Returns whether it dealt with the fault.
extern bool (*signals_fault_filter)(const siginfo_t *info, ucontext_t *context);

// A handler that was given the first go at a fault is ending the process, so it did not recover.
void signals_report_unrecovered(void);
