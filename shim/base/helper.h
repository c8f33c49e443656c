// Work done outside the program's process, where its wait, SIGCHLD and descriptors cannot notice it.
// All of it is safe in a signal handler, on an ample stack.
#pragma once

#include <stdbool.h>

#include "base/common.h"

// Runs a function in a child that shares memory, but has its own descriptors and limits. Returns when it is done.
void run_apart(int (*function)(void *), void *argument);

// Runs `clsan ARGUMENTS...` and returns its output in arena memory, or NULL if it failed.
// The caller holds the lock, which is let go meanwhile.
// The list starts with "clsan" and ends with NULL.
char *helper_run(const char *const *arguments);

// Likewise for another program that is installed with it. It reads the strings, each with its zero byte.
bool helper_exists(const char *program);
char *helper_run_with(const char *program, const char *const *input);
