#include "crash/signals.h"

#include "base/linker.h"
#include "base/lock.h"
#include "base/process.h"
#include "crash/report.h"
#include "crash/stacks.h"
#include "driver/driver.h"
#include "host/extent.h"
#include "record/trace_file.h"
#include "stack/unwind.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool (*signals_fault_filter)(const siginfo_t *info, ucontext_t *context);

static bool installed;
static struct disposition {
    struct sigaction action; // as the program believes it to be
    bool is_drivers;
} dispositions[NSIG];

// A fault on which the program's handler went first.
static THREAD_LOCAL struct deferred_fault {
    siginfo_t info;
    const ucontext_t *context; // valid only while that handler runs
    const void *handler_return;
    uintptr_t instruction;
} deferred;
static THREAD_LOCAL uintptr_t reported_instruction;
static THREAD_LOCAL bool has_reported, is_reporting;

static bool is_crash(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE || number == SIGABRT;
}

static bool is_termination(int number) {
    return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT || number == SIGALRM ||
           number == SIGXCPU;
}

static bool is_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool is_fault(const siginfo_t *info) {
    return info->si_code > 0 && info->si_signo != SIGABRT && is_crash(info->si_signo);
}

static bool belongs_to_managed_runtime(const void *handler) {
    static const char *const runtimes[] = {"libjvm", "libcoreclr", "libmono", "libjulia", "libj9", "libnode"};
    const struct link_map *object = linker_object_at(handler);
    for (size_t i = 0; object && i < COUNT_OF(runtimes); i++)
        if (strncmp(basename(object->l_name), runtimes[i], strlen(runtimes[i])) == 0)
            return true;
    return false;
}

static bool looks_deliberate(const siginfo_t *info, const ucontext_t *context) {
    const struct disposition *disposition = &dispositions[info->si_signo];
    struct unwound_frame frame = unwind_interrupted_frame(context);
    if (!is_fault(info))
        return false;
    if (belongs_to_managed_runtime(disposition->action.sa_handler))
        return true;
    bool in_generated_code =
        !linker_object_at((void *)frame.instruction) && frame.instruction != (uintptr_t)info->si_addr;
    switch (info->si_signo) {
    case SIGSEGV:
        return in_generated_code || (info->si_code == SEGV_ACCERR && !is_stack_overflow(info, context));
    case SIGBUS:
        return true;
    default:
        // Drivers step over a kernel's division by zero, which OpenCL allows. A probe for an instruction
        // has a handler of its own, where a crash handler also catches SIGSEGV.
        if (disposition->is_drivers)
            return whereabouts.in_driver || !linker_object_at((void *)frame.instruction);
        return disposition->action.sa_handler != dispositions[SIGSEGV].action.sa_handler;
    }
}

static bool is_inside_deferred_handler(const ucontext_t *context) {
    struct unwound_frame frames[64];
    size_t count = deferred.context ? unwind_frames(context, frames, COUNT_OF(frames)) : 0;
    for (size_t i = 0; i < count; i++)
        if (frames[i].instruction + 1 == (uintptr_t)deferred.handler_return)
            return true;
    return false;
}

static struct {
    const siginfo_t *info;
    const ucontext_t *context;
} current;

static void report_current(void) {
    const siginfo_t *info = current.info;
    const ucontext_t *context = current.context;
    if (is_termination(info->si_signo))
        return report_termination(info->si_signo);
    uintptr_t instruction = unwind_interrupted_frame(context).instruction;
    // A handler that gives up returns to the same fault, or raises a signal itself.
    if (has_reported && (!is_fault(info) || instruction == reported_instruction))
        return;
    has_reported = true;
    reported_instruction = instruction;
    if (is_inside_deferred_handler(context))
        report_crash(&deferred.info, deferred.context);
    else
        report_crash(!is_fault(info) && instruction == deferred.instruction ? &deferred.info : info, context);
}

static void report_and_note_ending(void) {
    report_current();
    trace_end(ENDING_SIGNAL, current.info->si_signo);
}

static void report(const siginfo_t *info, const ucontext_t *context) {
    if (is_reporting || getpid() != process.pid)
        return;
    is_reporting = true;
    lock_in_emergency();
    current.info = info;
    current.context = context;
    run_on_report_stack(report_and_note_ending);
    unlock();
    is_reporting = false;
}

void signals_report_unrecovered(void) {
    if (is_inside_deferred_handler(NULL))
        report(&deferred.info, deferred.context);
}

static OUT_OF_LINE void call_handler(const struct sigaction *action, siginfo_t *info, void *context, bool first) {
    if (first)
        deferred = (struct deferred_fault){*info, context, __builtin_return_address(0),
                                           unwind_interrupted_frame(context).instruction};
    // The kernel passes all three to either kind of handler.
    action->sa_sigaction(info->si_signo, info, context);
    if (first)
        deferred.context = NULL;
}

static void handle_signal(int number, siginfo_t *info, void *context) {
    if (trace_take_fault(info))
        return;
    int saved_errno = errno;
    if ((number == SIGSEGV || number == SIGBUS) && is_fault(info) && signals_fault_filter &&
        signals_fault_filter(info, context)) {
        errno = saved_errno;
        return;
    }
    struct sigaction action = dispositions[number].action;
    bool goes_first = is_handler(&action) && looks_deliberate(info, context);
    if (!goes_first)
        report(info, context);
    if (!is_handler(&action)) {
        // Returning repeats a fault, which gives the core file the true state.
        NEXT(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (!is_fault(info))
            raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND) {
        struct sigaction reset = action;
        reset.sa_handler = SIG_DFL;
        NEXT(sigaction)(number, &reset, NULL);
        signals_adopt(number);
    }
    errno = saved_errno;
    call_handler(&action, info, context, goes_first);
}

bool signals_are_watched(int number) {
    return installed && (is_crash(number) || is_termination(number));
}

void signals_disguise(int number, struct sigaction *reported) {
    if (reported->sa_sigaction == handle_signal)
        *reported = dispositions[number].action;
}

void signals_adopt(int number) {
    struct sigaction action;
    // A child of vfork shares this memory, but has dispositions of its own.
    if (getpid() != process.pid || NEXT(sigaction)(number, NULL, &action) != 0 || action.sa_sigaction == handle_signal)
        return;
    dispositions[number] = (struct disposition){action, whereabouts.in_driver};
    if (number == SIGSEGV && !whereabouts.in_driver)
        protection_may_be_lifted = is_handler(&action);
    // An ignored signal must stay so across exec, and a request to end that the program handles is its own affair.
    if (action.sa_handler == SIG_IGN || (is_handler(&action) && is_termination(number)))
        return;
    action.sa_flags = (is_handler(&action) ? action.sa_flags & ~SA_RESETHAND : SA_RESTART) | SA_SIGINFO | SA_ONSTACK;
    action.sa_sigaction = handle_signal;
    NEXT(sigaction)(number, &action, NULL);
}

void signals_install(void) {
    installed = true;
    for (int number = 1; number < NSIG; number++)
        if (signals_are_watched(number))
            signals_adopt(number);
}

void signals_uninstall(void) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (signals_are_watched(number) && NEXT(sigaction)(number, NULL, &action) == 0 &&
            action.sa_sigaction == handle_signal)
            NEXT(sigaction)(number, &dispositions[number].action, NULL);
    }
    installed = false;
}
