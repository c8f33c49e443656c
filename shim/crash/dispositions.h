// Keeps clsan's handler in front of the program's, while the program sees only its own.
#pragma once

#include "base/common.h"

#include <signal.h>

enum runtime {
    RUNTIME_NONE,
    RUNTIME_MANAGED, // such as a JVM, which turns faults into exceptions as a matter of course
    RUNTIME_GO,      // one of those that also needs its alternate stack, and ends a process past libc
};

struct disposition {
    struct sigaction action; // as the program believes it to be
    bool is_drivers;
    // Of the program's own latest action, which a driver's handler may pass a fault on to.
    bool program_has_handler;
    enum runtime runtime;
};

extern struct disposition dispositions[NSIG];

static inline bool is_crash(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE || number == SIGABRT;
}

static inline bool is_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

void signals_install(void);
// For a forked child, which is left alone until it calls OpenCL itself.
void signals_uninstall(void);
bool signals_are_installed(void);
// Whether its present disposition calls for clsan's handler.
bool signal_is_stood_in_for(int number);

// The interposers call these after the real function, which may have just changed a disposition.
void signals_disguise(int number, struct sigaction *reported);
void signals_adopt(int number);
