#include "call/threads.h"

#include "base/arena.h"
#include "base/lock.h"
#include "call/call.h"
#include "record/trace_file.h"

#include <pthread.h>
#include <unistd.h>

struct list threads;
size_t callbacks_expected;
THREAD_LOCAL struct thread *this_thread;

static void forget_thread(void *data) {
    struct thread *thread = data;
    lock();
    while (thread->current)
        call_abandon(thread->current);
    for (struct call *call = thread->outermost, *inner; call; call = inner) {
        inner = call->inner;
        arena_free(call);
    }
    if (thread->slot)
        *thread->slot = (struct thread_slot){0};
    list_remove(&threads, &thread->link);
    arena_free(thread);
    this_thread = NULL;
    unlock();
}

COLD struct thread *meet_this_thread(void) {
    static pthread_key_t key;
    static bool has_key;
    has_key = has_key || pthread_key_create(&key, forget_thread) == 0;
    struct thread *thread = arena_allocate(sizeof *thread);
    thread->id = gettid();
    list_append(&threads, &thread->link);
    if (has_key)
        pthread_setspecific(key, thread);
    return this_thread = thread;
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
