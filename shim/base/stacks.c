#include "base/stacks.h"

#include "base/arena.h"
#include "base/lock.h"
#include "base/output.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// The driver's compiler runs on it too, for clsan's own programs.
#define OWN_STACK_SIZE (1 * MIB)

enum { MOST_SPARE = 8 };

THREAD_LOCAL struct stack_bounds thread_stack;
static THREAD_LOCAL char *own_stack;

// One is always at hand, for a process that dies of having no address space left.
static _Alignas(16) char first_stack[OWN_STACK_SIZE];
static bool first_is_taken;
static char *spares[MOST_SPARE];
static size_t spare_count;

// In stack_switch.S.
void call_on_stack(void *argument, void (*function)(void *), void *top);

COLD void stack_learn_bounds(void) {
    UNCANCELLABLE_SCOPE;
    pthread_attr_t attributes;
    void *low;
    size_t size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    thread_stack.low = (uintptr_t)low;
    thread_stack.high = (uintptr_t)low + size;
}

static char *take_stack(void) {
    if (!first_is_taken) {
        first_is_taken = true;
        return first_stack;
    }
    if (spare_count)
        return spares[--spare_count];
    char *stack = pages_map(OWN_STACK_SIZE);
    if (stack)
        syscall(SYS_mprotect, stack, getpagesize(), PROT_NONE);
    return stack;
}

static void give_back(char *stack) {
    if (stack == first_stack)
        first_is_taken = false;
    else if (spare_count < MOST_SPARE)
        spares[spare_count++] = stack;
    else
        pages_unmap(stack, OWN_STACK_SIZE);
}

// Once a handler has left the alternate stack, the kernel would put the next signal's frame on top of that handler's.
static void call_guarding_signal_stack(void *argument, void (*function)(void *), void *top) {
    stack_t signal_stack;
    uint64_t all = UINT64_MAX, mask;
    bool is_in_handler = syscall(SYS_sigaltstack, NULL, &signal_stack) == 0 && signal_stack.ss_flags & SS_ONSTACK;
    if (is_in_handler)
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    call_on_stack(argument, function, top);
    if (is_in_handler)
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

void with_own_stack(void (*function)(void *), void *argument) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), left_at = thread_stack.left_at;
    char *outer = own_stack;
    if (outer && here - (uintptr_t)outer - AMPLE_STACK < OWN_STACK_SIZE - AMPLE_STACK)
        return function(argument);
    lock();
    char *stack = take_stack();
    unlock();
    if (!stack)
        return function(argument);
    own_stack = stack;
    thread_stack.left_at = here;
    call_guarding_signal_stack(argument, function, stack + OWN_STACK_SIZE);
    thread_stack.left_at = left_at;
    own_stack = outer;
    lock();
    give_back(stack);
    unlock();
}
