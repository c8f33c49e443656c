// The threads that have called OpenCL.
#pragma once

#include "base/list.h"

struct thread {
    struct link link;
    uint32_t id;
    struct call *current, *outermost;
    struct thread_slot *slot;
};

extern struct list threads;
// Callbacks of the program's that have yet to return, and that could do anything.
extern size_t callbacks_expected;
extern THREAD_LOCAL struct thread *this_thread;

// At its first call.
void meet_this_thread(void);
// At its end, once it has no call in progress.
void forget_this_thread(void);

// Only the forking thread lives on in a child, and its slot in the trace is gone.
void threads_after_fork(void);

bool other_thread_is_enqueueing(void);
