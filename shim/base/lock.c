#include "base/lock.h"

#include "base/clock.h"
#include "base/output.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

// It is taken several times in each call and mostly held for nanoseconds. Those who wait poll, so that letting go is a
// plain store and never a system call.
enum { SPINS = 1000, YIELDS = 20, SHORTEST_SLEEP_NS = 20000, LONGEST_SLEEP_NS = 2000000 };
#define EMERGENCY_WAIT_NS 10000000000

static THREAD_LOCAL struct holder {
    unsigned nesting; // beyond the first time
    bool is_frozen;
    void (*deferred)(void);
} self;

// Taking it and becoming its owner are one step, so a signal handler never finds the two apart.
static struct holder *_Atomic owner;

#if defined(ASSERT_LOCK_RULES)
THREAD_LOCAL unsigned lock_releases;

void lock_rule_broken(const char *rule, const char *file, int line) {
    output_notice("lock rule broken at %s:%d: %s", file, line, rule);
    abort();
}
#endif

static bool try_to_take(void) {
    struct holder *nobody = NULL;
    return atomic_compare_exchange_strong_explicit(&owner, &nobody, &self, memory_order_acquire, memory_order_relaxed);
}

// These are raw system calls because a thread can be cancelled in nanosleep.
static void sleep_for(uint64_t ns) {
    if (ns)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = (long)ns}, NULL);
    else
        syscall(SYS_sched_yield);
}

static OUT_OF_LINE void wait_to_take(uint64_t deadline_ns) {
    int saved_errno = errno;
    uint64_t sleep_ns = SHORTEST_SLEEP_NS;
    for (uint64_t tries = 0; atomic_load_explicit(&owner, memory_order_relaxed) || !try_to_take(); tries++) {
        if (tries < SPINS) {
            pause_in_spin();
        } else if (tries < SPINS + YIELDS) {
            sleep_for(0);
        } else if (now_ns() < deadline_ns) {
            sleep_for(sleep_ns);
            sleep_ns = smaller(sleep_ns + sleep_ns / 4, LONGEST_SLEEP_NS);
        } else {
            owner = &self;
            break;
        }
    }
    errno = saved_errno;
}

static COLD void do_deferred_work(void) {
    int saved_errno = errno;
    for (void (*work)(void); (work = self.deferred);) {
        self.deferred = NULL;
        work();
    }
    errno = saved_errno;
}

static void let_go(void) {
#if defined(ASSERT_LOCK_RULES)
    lock_releases++;
#endif
    atomic_store_explicit(&owner, NULL, memory_order_release);
}

inline bool lock_is_mine(void) {
    return atomic_load_explicit(&owner, memory_order_relaxed) == &self;
}

inline void lock(void) {
    if (LIKELY(try_to_take()))
        return;
    if (lock_is_mine())
        self.nesting++;
    else
        wait_to_take(UINT64_MAX);
}

inline void unlock(void) {
    ASSERT_LOCKED();
    if (UNLIKELY(self.nesting)) {
        self.nesting--;
        return;
    }
    if (UNLIKELY(self.deferred))
        do_deferred_work();
    let_go();
}

void lock_in_emergency(void) {
    if (lock_is_mine())
        self.nesting++;
    else
        wait_to_take(now_ns() + EMERGENCY_WAIT_NS);
}

void lock_freeze(bool frozen) {
    self.is_frozen = frozen;
}

bool lock_is_frozen(void) {
    return self.is_frozen;
}

unsigned lock_suspend(void) {
    if (UNLIKELY(!lock_is_mine() || self.is_frozen))
        return 0;
    if (UNLIKELY(self.deferred))
        do_deferred_work();
    unsigned depth = self.nesting + 1;
    self.nesting = 0;
    let_go();
    return depth;
}

void lock_resume(unsigned depth) {
    if (UNLIKELY(!depth))
        return;
    if (UNLIKELY(!try_to_take()))
        wait_to_take(UINT64_MAX);
    self.nesting = depth - 1;
}

void lock_sleep(uint64_t ns) {
    unsigned depth = lock_suspend();
    sleep_for(ns);
    lock_resume(depth);
}

void lock_defer(void (*work)(void)) {
    ASSERT_LOCKED();
    self.deferred = work;
}
