// What each process tells `clsan run`. It works even where a trace cannot be written.
// All of it is safe in a signal handler and needs no lock. Outside `clsan run` it does nothing.
#pragma once

#include "record/ledger_format.h"

enum ledger_entry {
    LEDGER_PROCESS, // a process made its first OpenCL call
    LEDGER_TRACE,   // the text is a new trace's path
    LEDGER_ERROR,
    LEDGER_WARNING,
    LEDGER_NOTE,
    LEDGER_NO_CLANG, // the rewriter is missing, or does not run
};

void ledger_add(enum ledger_entry kind, const char *text);
void ledger_count(enum count count);
void ledger_note_injection(enum injection_event event);
// Takes the entry's index in the suppressions file.
void ledger_note_suppression_used(size_t index);

// Whether this process had a finding that should fail the run, and `clsan run` will never learn of it: the process
// began where it could not reach the ledger, or has outlived the run. Its own status is then the only way to tell.
bool ledger_lost_an_error(void);

// When this process's run began, or 0.
uint64_t ledger_run_unix_ns(void);
