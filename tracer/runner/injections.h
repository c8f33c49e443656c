// clsan run --inject=each
#pragma once

#include "record/ledger_format.h"
#include "runner/launch.h"

// Runs the command under the present options. It may be called once in a process.
typedef struct ended_program runner(char **command, struct ledger *totals);

// Returns the status to exit with.
int inject_at_each_site(char **command, runner *run);
