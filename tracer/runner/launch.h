// Runs a program as if the shell had, passing signals on to it.
#pragma once

#include "support.h"

#include <sys/types.h>

struct ended_program {
    pid_t pid;
    int wait_status;
    bool timed_out;
};

// Exits with 127 or 126, as a shell does, if the program cannot be started.
struct ended_program launch_and_wait(char **command, int64_t timeout_ms, void (*clean_up)(void));
