#include "crash/stacks.h"

#include "base/arena.h"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define REPORT_STACK_SIZE (512 * KIB)

static THREAD_LOCAL void *own_stack;

static int real_sigaltstack(const stack_t *stack, stack_t *previous) {
    return (int)syscall(SYS_sigaltstack, stack, previous);
}

static void fill_vacancy(void) {
    stack_t present;
    if (own_stack && real_sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        real_sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

void signal_stack_use(void *pages) {
    own_stack = pages;
    fill_vacancy();
}

void signal_stack_release(void) {
    stack_t present;
    if (!own_stack || real_sigaltstack(NULL, &present) != 0)
        return;
    if (present.ss_sp != own_stack || real_sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0)
        pages_unmap(own_stack, SIGNAL_STACK_SIZE);
    own_stack = NULL;
}

int signal_stack_change(const stack_t *stack, stack_t *previous) {
    if (real_sigaltstack(stack, previous) != 0)
        return -1;
    if (previous && own_stack && previous->ss_sp == own_stack)
        *previous = (stack_t){.ss_flags = SS_DISABLE};
    if (stack)
        fill_vacancy();
    return 0;
}

void run_on_report_stack(void (*function)(void)) {
    static _Alignas(16) char stack[REPORT_STACK_SIZE];
    static ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    sigfillset(&there.uc_sigmask);
    makecontext(&there, function, 0);
    swapcontext(&here, &there);
}
