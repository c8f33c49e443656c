#include "crash/signals.h"

#include "base/linker.h"
#include "crash/dispositions.h"
#include "crash/faults.h"
#include "crash/report.h"
#include "crash/signal_stack.h"
#include "record/trace_file.h"
#include "tools/guard/guard.h"

#include <errno.h>
#include <pthread.h>

static void block_as_asked(const struct signal_delivery *delivery) {
    sigset_t mask = delivery->action.sa_mask;
    // The kernel's frame has only the first word of a set.
    mask.__val[0] |= delivery->context->uc_sigmask.__val[0];
    if (!(delivery->action.sa_flags & SA_NODEFER))
        sigaddset(&mask, delivery->info->si_signo);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void call_handler(const struct signal_delivery *delivery) {
    block_as_asked(delivery);
    errno = delivery->program_errno;
    // The kernel passes all three to either kind of handler.
    delivery->action.sa_sigaction(delivery->info->si_signo, delivery->info, delivery->context);
}

static OUT_OF_LINE void mark_stack_and_call_handler(const struct signal_delivery *delivery) {
    fault_goes_to_handler(delivery->info, delivery->context, __builtin_return_address(0));
    call_handler(delivery);
}

static void call_crash_handler(const struct signal_delivery *delivery) {
    mark_stack_and_call_handler(delivery);
    fault_handler_returned(delivery->info, delivery->context);
}

static void take_default_action(const siginfo_t *info) {
    NEXT(sigaction)(info->si_signo, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    // Returning repeats a fault, which gives the core file the true state.
    if (!is_fault(info))
        raise(info->si_signo);
}

static void reset_disposition(int number, struct sigaction action) {
    action.sa_handler = SIG_DFL;
    NEXT(sigaction)(number, &action, NULL);
    signals_adopt(number);
}

void handle_signal(int number, siginfo_t *info, void *context) {
    struct signal_delivery delivery = {info, context, dispositions[number].action, errno};
    if (trace_take_fault(info) || (number == SIGSEGV && guard_take_fault(info, context))) {
        errno = delivery.program_errno;
        return;
    }
    // Another thread has changed the disposition since the kernel looked.
    if (!is_handler(&delivery.action) && !is_fault(info) && !signal_is_stood_in_for(number))
        return (void)raise(number);
    // If another handler has called this one, it has to be returned to.
    bool is_from_kernel = __builtin_dwarf_cfa() == context || __builtin_dwarf_cfa() == info;
    bool must_move = is_from_kernel && signal_stack_is_unasked_for(context, &delivery.action) &&
                     (dispositions[number].runtime != RUNTIME_GO || !(delivery.action.sa_flags & SA_ONSTACK));
    if (!is_handler(&delivery.action) ||
        (must_move && is_stack_overflow(info, context) && !signal_frame_would_fit(&delivery))) {
        fault_is_fatal(info, context);
        return take_default_action(info);
    }
    if (is_crash(number))
        fault_has_handler(info, context);
    if (delivery.action.sa_flags & SA_RESETHAND)
        reset_disposition(number, delivery.action);
    void (*deliver)(const struct signal_delivery *) = is_crash(number) ? call_crash_handler : call_handler;
    if (must_move)
        signal_stack_leave(deliver, &delivery);
    deliver(&delivery);
}
