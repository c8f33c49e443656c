#include "crash/last_questions.h"

#include "base/linker.h"
#include "tools/tools.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE_NS 500000000

static sigjmp_buf giving_up;

static void give_up(int number) {
    siglongjmp(giving_up, number);
}

// The process has no more use for the signal that this takes over.
void ask_last_questions(void) {
    struct whereabouts before = whereabouts;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMAX, ._sigev_un._tid = gettid()};
    static int timer;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGRTMAX);
    if (NEXT(sigaction)(SIGRTMAX, &(struct sigaction){.sa_handler = give_up}, NULL) != 0 ||
        syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0)
        return;
    if (!sigsetjmp(giving_up, true)) {
        syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = PATIENCE_NS}, NULL);
        pthread_sigmask(SIG_UNBLOCK, &only, NULL);
        tools_settled(MOMENT_DEATH, NULL);
        pthread_sigmask(SIG_BLOCK, &only, NULL);
    }
    syscall(SYS_timer_delete, timer);
    whereabouts = before;
}
