// Work done outside the program's process, where its wait, SIGCHLD and descriptors cannot notice it.
// All of it is safe in a signal handler, on an ample stack.
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/cache.h"

// Runs a function in a child that shares memory, but has its own descriptors and limits. Returns when it is done.
void run_apart(int (*function)(void *), void *argument);

// Runs `clsan ARGUMENTS...` and returns its output in arena memory, or NULL if it failed.
// The caller holds the lock, which is let go meanwhile.
// The list starts with "clsan" and ends with NULL.
char *helper_run(const char *const *arguments);

// Another program that is installed with it. NULL if there is none.
const char *helper_path(const char *program, char path[static PATH_MAX]);
char *helper_run_with(const char *program, const void *input, size_t size);

// The same beside the caller, on a thread that ends with it. NULL if it cannot be started.
struct helper_job *helper_start(const char *program, const char *input);
// Any number of threads may wait. It gives what helper_run_with would.
char *helper_await(struct helper_job *job);
// Once none of them does. It need not have ended.
void helper_let_go(struct helper_job *job);

// Apart, where a limit on the size of files raises no signal in the program. It lets go of the lock.
void helper_write_to_cache(const struct cache_entry *entry, const char *text);
