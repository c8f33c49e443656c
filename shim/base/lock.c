#include "base/lock.h"

#include "base/clock.h"
#include "base/common.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

// It is taken several times in each call and mostly held for nanoseconds. Those who wait poll, so that letting go is a
// plain store and never a system call.
enum { SPINS = 200, YIELDS = 20, SHORTEST_SLEEP_NS = 20000, LONGEST_SLEEP_NS = 2000000 };
#define EMERGENCY_WAIT_NS 10000000000

static atomic_bool is_taken;
static THREAD_LOCAL unsigned held;

static bool try_to_take(void) {
    return !atomic_exchange_explicit(&is_taken, true, memory_order_acquire);
}

// These are raw system calls because a thread can be cancelled in nanosleep.
static OUT_OF_LINE void wait_to_take(uint64_t deadline_ns) {
    int saved_errno = errno;
    long sleep_ns = SHORTEST_SLEEP_NS;
    for (uint64_t tries = 0; atomic_load_explicit(&is_taken, memory_order_relaxed) || !try_to_take(); tries++) {
        if (tries < SPINS)
            continue;
        if (tries < SPINS + YIELDS) {
            syscall(SYS_sched_yield);
        } else if (now_ns() < deadline_ns) {
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = sleep_ns}, NULL);
            sleep_ns = (long)smaller(sleep_ns + sleep_ns / 4, LONGEST_SLEEP_NS);
        } else {
            break;
        }
    }
    errno = saved_errno;
}

static void let_go(void) {
    atomic_store_explicit(&is_taken, false, memory_order_release);
}

inline void lock(void) {
    if (LIKELY(!held++) && UNLIKELY(!try_to_take()))
        wait_to_take(UINT64_MAX);
}

inline void unlock(void) {
    if (LIKELY(held == 1))
        let_go();
    atomic_signal_fence(memory_order_seq_cst);
    held--;
}

bool lock_is_mine(void) {
    return held;
}

void lock_in_emergency(void) {
    if (!held++)
        wait_to_take(now_ns() + EMERGENCY_WAIT_NS);
}

unsigned lock_suspend(void) {
    unsigned depth = held;
    if (LIKELY(depth))
        let_go();
    atomic_signal_fence(memory_order_seq_cst);
    held = 0;
    return depth;
}

void lock_resume(unsigned depth) {
    held = depth;
    if (LIKELY(depth) && UNLIKELY(!try_to_take()))
        wait_to_take(UINT64_MAX);
}
