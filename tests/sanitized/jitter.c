// Linked into the sanitized libraries. Wherever one thread lets go of the lock, the others now and then get time to
// act.
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

unsigned real_lock_suspend(void) __asm__("__real_lock_suspend");
unsigned jittery_lock_suspend(void) __asm__("__wrap_lock_suspend");
void real_lock_resume(unsigned depth) __asm__("__real_lock_resume");
void jittery_lock_resume(unsigned depth) __asm__("__wrap_lock_resume");

static void pause_sometimes(void) {
    static __thread __attribute__((tls_model("initial-exec"))) unsigned seed;
    seed = seed ? seed : (unsigned)gettid();
    if (rand_r(&seed) % 32 == 0)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000L << rand_r(&seed) % 11}, NULL);
}

unsigned jittery_lock_suspend(void) {
    unsigned depth = real_lock_suspend();
    if (depth)
        pause_sometimes();
    return depth;
}

void jittery_lock_resume(unsigned depth) {
    if (depth)
        pause_sometimes();
    real_lock_resume(depth);
}
