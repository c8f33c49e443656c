// Sets a stack for signals aside in each new thread, and tells the driver's threads from the program's.
#include "base/arena.h"
#include "base/linker.h"
#include "base/stacks.h"
#include "checks/checks.h"
#include "crash/dispositions.h"
#include "crash/signal_stack.h"

#include <errno.h>
#include <pthread.h>

// The signal stack is part of the thread's own, and so costs no mapping. It takes an eighth of that at most.
#define LEAST_SHARED_STACK (8 * SIGNAL_STACK_SIZE)

// In arena memory, since a free in the new thread would make malloc reserve a heap for it.
struct start {
    void *(*routine)(void *);
    void *argument;
    bool is_drivers, has_room;
};

static pthread_key_t ending_key;
static bool has_key;

static void check_for_deadlock(void *unused) {
    (void)unused;
    check_thread_exit();
}

static void thread_ends(void *count) {
    if (count == &driver_threads) {
        driver_threads--;
    } else if (threads_at_user_events) {
        lock();
        with_ample_stack(check_for_deadlock, NULL);
        unlock();
    }
}

static void make_key(void) {
    has_key = pthread_key_create(&ending_key, thread_ends) == 0;
}

static void give_up_signal_stack(void *unused) {
    (void)unused;
    signal_stack_withdraw();
    signal_stack_set_aside(NULL);
}

static OUT_OF_LINE void *run_with_signal_stack(const struct start *start) {
    _Alignas(16) char memory[SIGNAL_STACK_SIZE];
    void *result;
    signal_stack_set_aside(memory);
    if (signals_are_installed())
        signal_stack_install();
    pthread_cleanup_push(give_up_signal_stack, NULL);
    result = start->routine(start->argument);
    pthread_cleanup_pop(true);
    return result;
}

static void free_start(struct start *start) {
    lock();
    arena_free(start);
    unlock();
}

static void *thread_begins(void *data) {
    struct start start = *(struct start *)data;
    free_start(data);
    whereabouts.in_driver = start.is_drivers;
    pthread_setspecific(ending_key, start.is_drivers ? (void *)&driver_threads : &ending_key);
    return start.has_room ? run_with_signal_stack(&start) : start.routine(start.argument);
}

static size_t stack_size_for(const pthread_attr_t *attributes) {
    pthread_attr_t defaults;
    size_t size = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                            void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (!has_key || arena_is_running_out)
        return NEXT(pthread_create)(thread, attributes, routine, argument);
    struct start wanted = {routine, argument, whereabouts.in_driver, stack_size_for(attributes) >= LEAST_SHARED_STACK};
    int saved_errno = errno;
    lock();
    struct start *start = arena_copy(&wanted, sizeof wanted);
    unlock();
    errno = saved_errno;
    int error = NEXT(pthread_create)(thread, attributes, thread_begins, start);
    if (error)
        free_start(start);
    else
        driver_threads += whereabouts.in_driver;
    return error;
}
