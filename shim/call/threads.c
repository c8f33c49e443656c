#include "call/threads.h"

#include "base/arena.h"
#include "base/lock.h"
#include "call/call.h"
#include "record/trace_file.h"

#include <unistd.h>

struct list threads;
size_t callbacks_expected;
THREAD_LOCAL struct thread *this_thread;

void meet_this_thread(void) {
    this_thread = arena_allocate(sizeof *this_thread);
    this_thread->id = gettid();
    list_append(&threads, &this_thread->link);
}

void forget_this_thread(void) {
    struct thread *thread = this_thread;
    for (struct call *call = thread->outermost, *inner; call; call = inner) {
        inner = call->inner;
        arena_free(call);
    }
    if (thread->slot)
        *thread->slot = (struct thread_slot){0};
    list_remove(&threads, &thread->link);
    arena_free(thread);
    this_thread = NULL;
}

void threads_after_fork(void) {
    threads = (struct list){0};
    if (this_thread) {
        this_thread->id = gettid();
        this_thread->slot = NULL;
        list_append(&threads, &this_thread->link);
    }
}

bool other_thread_is_enqueueing(void) {
    LIST_EACH (struct thread, thread, &threads, link) {
        if (thread != this_thread && thread->current && thread->current->command)
            return true;
    }
    return false;
}
