#include "crash/signal_stack.h"

#include "base/peek.h"
#include "stack/unwind.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { RED_ZONE = 128, FRAME_ALIGNMENT = 64 };

static THREAD_LOCAL void *own_stack;
static THREAD_LOCAL bool is_installed;

static int real_sigaltstack(const stack_t *stack, stack_t *previous) {
    return (int)syscall(SYS_sigaltstack, stack, previous);
}

void signal_stack_set_aside(void *memory) {
    own_stack = memory;
}

void signal_stack_for_main_thread(void) {
    static _Alignas(16) char memory[SIGNAL_STACK_SIZE];
    signal_stack_set_aside(memory);
}

void signal_stack_install(void) {
    stack_t present;
    is_installed = own_stack;
    if (own_stack && real_sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        real_sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

void signal_stack_withdraw(void) {
    stack_t present;
    if (is_installed && real_sigaltstack(NULL, &present) == 0 && present.ss_sp == own_stack)
        real_sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    is_installed = false;
}

int signal_stack_change(const stack_t *stack, stack_t *previous) {
    if (real_sigaltstack(stack, previous) != 0)
        return -1;
    if (previous && own_stack && previous->ss_sp == own_stack)
        *previous = (stack_t){.ss_flags = SS_DISABLE};
    if (stack && is_installed)
        signal_stack_install();
    return 0;
}

static bool holds(const stack_t *stack, uintptr_t address) {
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

bool signal_stack_is_unasked_for(const ucontext_t *context, const struct sigaction *action) {
    const stack_t *stack = &context->uc_stack;
    return holds(stack, (uintptr_t)context) && !holds(stack, interrupted_frame(context).stack_pointer) &&
           (stack->ss_sp == own_stack || !(action->sa_flags & SA_ONSTACK));
}

// In signal_return.S: calls the function with the stack pointer at `below`, and then returns from the signal whose
// frame is at `frame`.
__attribute__((noreturn)) void finish_signal_at(const struct signal_delivery *delivery,
                                                void (*deliver)(const struct signal_delivery *), void *below,
                                                void *frame);

static char *signal_frame_end(const ucontext_t *context) {
    return (char *)context->uc_stack.ss_sp + context->uc_stack.ss_size;
}

bool signal_frame_would_fit(const struct signal_delivery *delivery) {
    size_t size = signal_frame_end(delivery->context) - signal_frame_start(delivery->info, delivery->context);
    char byte;
    return peek(&byte, (char *)interrupted_frame(delivery->context).stack_pointer - RED_ZONE - size, 1);
}

void signal_stack_leave(void (*deliver)(const struct signal_delivery *), const struct signal_delivery *delivery) {
    char *frame = signal_frame_start(delivery->info, delivery->context), *end = signal_frame_end(delivery->context);
    uintptr_t top = interrupted_frame(delivery->context).stack_pointer - RED_ZONE;
    ptrdiff_t shift = (ptrdiff_t)((top - (uintptr_t)end) & -FRAME_ALIGNMENT);
    memcpy(frame + shift, frame, end - frame);
    struct signal_delivery *moved = (struct signal_delivery *)((uintptr_t)(frame + shift - sizeof *moved) & -16);
    *moved = *delivery;
    moved->info = (siginfo_t *)((char *)delivery->info + shift);
    moved->context = (ucontext_t *)((char *)delivery->context + shift);
    signal_frame_mend(moved->context, shift);
    finish_signal_at(moved, deliver, moved, frame + shift);
}
