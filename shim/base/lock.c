#include "base/lock.h"

#include <pthread.h>
#include <time.h>

enum { EMERGENCY_WAIT_S = 10 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL unsigned held;

void lock(void) {
    if (!held++)
        pthread_mutex_lock(&mutex);
}

void unlock(void) {
    if (held == 1)
        pthread_mutex_unlock(&mutex);
    held--;
}

bool lock_is_mine(void) {
    return held;
}

void lock_in_emergency(void) {
    if (held++)
        return;
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += EMERGENCY_WAIT_S;
    pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &deadline);
}

unsigned lock_suspend(void) {
    unsigned depth = held;
    if (depth)
        pthread_mutex_unlock(&mutex);
    held = 0;
    return depth;
}

void lock_resume(unsigned depth) {
    held = depth;
    if (depth)
        pthread_mutex_lock(&mutex);
}
