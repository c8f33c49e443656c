// Gives each new thread a stack for signals, and tells the driver's threads from the program's.
#include "base/arena.h"
#include "base/linker.h"
#include "base/lock.h"
#include "checks/checks.h"
#include "crash/stacks.h"

#include <errno.h>
#include <pthread.h>

// Handed over in the pages that will be the signal stack.
struct launch {
    void *(*routine)(void *);
    void *argument;
    bool is_drivers;
};

static pthread_key_t ending_key;
static bool has_key;

static void thread_ends(void *data) {
    if (((const struct launch *)data)->is_drivers) {
        driver_threads--;
    } else if (threads_at_user_events) {
        lock();
        check_thread_exit();
        unlock();
    }
    signal_stack_release();
}

static void make_key(void) {
    has_key = pthread_key_create(&ending_key, thread_ends) == 0;
}

static void *thread_begins(void *pages) {
    const struct launch *launch = pages;
    whereabouts.in_driver = launch->is_drivers;
    signal_stack_use(pages);
    pthread_setspecific(ending_key, pages);
    return launch->routine(launch->argument);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                            void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    int saved_errno = errno;
    struct launch *launch = has_key ? pages_map(SIGNAL_STACK_SIZE) : NULL;
    errno = saved_errno;
    if (!launch)
        return NEXT(pthread_create)(thread, attributes, routine, argument);
    *launch = (struct launch){routine, argument, whereabouts.in_driver};
    int error = NEXT(pthread_create)(thread, attributes, thread_begins, launch);
    if (error)
        pages_unmap(launch, SIGNAL_STACK_SIZE);
    else
        driver_threads += whereabouts.in_driver;
    return error;
}
