// The one lock, which covers the arena, the model, the tools, findings and the trace. A thread may take it repeatedly.
// It is never held across a call to the driver or the dynamic linker, which call back with locks of their own, nor
// while a helper process runs.
#pragma once

#include "base/common.h"

void lock(void);
void unlock(void);
bool lock_is_mine(void);

// For signal handlers. The holder may never come back, so after a while this takes the lock from it.
void lock_in_emergency(void);
// While a process reports its death the other threads should stand still, so lock_suspend keeps the lock.
void lock_freeze(bool frozen);
bool lock_is_frozen(void);

// Lets go completely, and returns what lock_resume needs to undo that.
unsigned lock_suspend(void);
void lock_resume(unsigned depth);
// Lets other threads have a turn.
void lock_sleep(uint64_t ns);

// Has this thread do some work just before it next lets go. The work may let go itself.
void lock_defer(void (*work)(void));

#if defined(ASSERT_LOCK_RULES)
void lock_rule_broken(const char *rule, const char *file, int line) __attribute__((noreturn));
// How often this thread has let go.
extern THREAD_LOCAL unsigned lock_releases;
#define LOCK_RULE(holds, rule) ((holds) ? (void)0 : lock_rule_broken(rule, __FILE__, __LINE__))
#define LOCK_MARK() lock_releases
#else
#define LOCK_RULE(holds, rule) ((void)sizeof(holds))
#define LOCK_MARK() 0U
#endif

#define ASSERT_LOCKED() LOCK_RULE(lock_is_mine(), "this needs the lock")
#define ASSERT_UNLOCKED() LOCK_RULE(!lock_is_mine() || lock_is_frozen(), "this must run without the lock")
#define ASSERT_KEPT_SINCE(mark) LOCK_RULE(LOCK_MARK() == (mark), "the lock was let go where it has to be kept")
