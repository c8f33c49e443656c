// The functions that set or tell a signal's disposition.
#include "base/linker.h"
#include "crash/dispositions.h"
#include "crash/signal_stack.h"

// sigset is obsolete, but programs that call it still have to see their own handler.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
    int result = NEXT(sigaction)(number, action, previous);
    if (result != 0)
        return result;
    if (previous)
        signals_disguise(number, previous);
    if (action)
        signals_adopt(number);
    return 0;
}

static sighandler_t after_change(int number, sighandler_t previous) {
    struct sigaction reported = {.sa_handler = previous};
    if (previous != SIG_ERR) {
        signals_disguise(number, &reported);
        signals_adopt(number);
    }
    return reported.sa_handler;
}

#define HANDLER_SETTER(name) \
    EXPORTED sighandler_t name(int number, sighandler_t handler) { \
        return after_change(number, NEXT(name)(number, handler)); \
    }

HANDLER_SETTER(signal)
HANDLER_SETTER(sysv_signal)
HANDLER_SETTER(__sysv_signal)
HANDLER_SETTER(sigset)

EXPORTED int sigaltstack(const stack_t *stack, stack_t *previous) {
    return signal_stack_change(stack, previous);
}
