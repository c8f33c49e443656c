// Facts about this process, taken when clsan is loaded: later the program may change folder or environment.
#pragma once

#include "base/text.h"

#include <limits.h>
#include <sys/types.h>

// Set by `clsan run` to the path of its ledger; see record/ledger_format.h.
#define LEDGER_VARIABLE "CLSAN_LEDGER"

enum { NO_RANK = -1 };

struct process {
    pid_t pid;
    uint64_t start_ns;
    int rank; // under an MPI or Slurm launcher
    char name[NAME_MAX / 2], host[HOST_NAME_MAX + 1];
    char folder[PATH_MAX], executable[PATH_MAX], library[PATH_MAX], ledger[PATH_MAX];
    char library_path[2 * PATH_MAX]; // "LD_LIBRARY_PATH=...", which the helper may need as much as the program did
    char cache_folder[PATH_MAX];     // empty if the user has none
    char option_problems[1024];
};

extern struct process process;

// Fills in `process` and `options`. Later calls do nothing.
void process_inspect(void);
// Adds a path that the user gave, made absolute.
void process_add_path(struct text *text, const char *path);
