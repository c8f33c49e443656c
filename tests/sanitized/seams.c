// Linked into the sanitized libraries with --wrap, so that the sanitizers have more to see.
#include "base/lock.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define WRAPPER(name) __asm__("__wrap_" #name)
#define REAL(name) __asm__("__real_" #name)
// The plain names would lead to the library's own hooks, and past the sanitizer.
#define SANITIZERS(name) __asm__("__interceptor_" #name)

void *watched_calloc(size_t count, size_t size) SANITIZERS(calloc);
void watched_free(void *block) SANITIZERS(free);
void *allocate_watched(size_t size) WRAPPER(arena_allocate);
void free_watched(void *block) WRAPPER(arena_free);

void *allocate_watched(size_t size) {
    ASSERT_LOCKED();
    return watched_calloc(1, size);
}

void free_watched(void *block) {
    ASSERT_LOCKED();
    watched_free(block);
}

__typeof__(pthread_create) watched_pthread_create SANITIZERS(pthread_create), start_watched WRAPPER(pthread_create);

int start_watched(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
    return watched_pthread_create(thread, attributes, routine, argument);
}

unsigned real_lock_suspend(void) REAL(lock_suspend);
void real_lock_resume(unsigned depth) REAL(lock_resume);
unsigned suspend_and_pause(void) WRAPPER(lock_suspend);
void pause_and_resume(unsigned depth) WRAPPER(lock_resume);

// Gives other threads the time to act while the lock is let go.
static void pause_sometimes(unsigned depth) {
    static __thread __attribute__((tls_model("initial-exec"))) unsigned seed;
    seed = seed ? seed : (unsigned)gettid();
    if (depth && rand_r(&seed) % 32 == 0)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000L << rand_r(&seed) % 11}, NULL);
}

unsigned suspend_and_pause(void) {
    unsigned depth = real_lock_suspend();
    pause_sometimes(depth);
    return depth;
}

void pause_and_resume(unsigned depth) {
    pause_sometimes(depth);
    real_lock_resume(depth);
}
