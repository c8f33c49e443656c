// The ledger: a small file that `clsan run` makes, and that every process below it maps as it is loaded.
// A mapping outlasts whatever the process then does to its user, descriptors, root folder or namespaces.
#pragma once

#include "record/format.h"

#include <limits.h>
#include <stdatomic.h>

#define LEDGER_MAGIC "CLLEDGR1"

enum { LEDGER_SUPPRESSIONS = 4096 };

enum injection_event { INJECTION_MADE = 1, INJECTION_RETRIED = 2, INJECTION_RESULT_USED = 4 };

struct ledger {
    char magic[8];
    uint64_t run_unix_ns; // when `clsan run` began
    int32_t runner_pid;
    atomic_bool is_closed; // `clsan run` has read it, and will not again
    atomic_bool lacked_clang;
    _Atomic uint64_t processes, traces, errors, warnings, notes, counts[COUNTS];
    atomic_uint injection; // the events so far
    char first_trace[PATH_MAX];
    char program_trace[PATH_MAX]; // of the process that `clsan run` started itself
    atomic_bool used_suppressions[LEDGER_SUPPRESSIONS];
};
