#include "crash/faults.h"

#include "base/linker.h"
#include "base/process.h"
#include "call/threads.h"
#include "crash/report.h"
#include "driver/driver.h"
#include "finding/finding.h"
#include "record/trace_file.h"
#include "stack/unwind.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_PREVIEWS = 16 };

struct fault {
    const siginfo_t *info;
    const ucontext_t *context;
};

// This thread's latest fault that went to a handler.
static THREAD_LOCAL struct handled_fault {
    siginfo_t info;
    const ucontext_t *context; // valid only while that handler runs
    const void *handler_return;
    uintptr_t instruction;
} handled;
static THREAD_LOCAL uintptr_t reported_instruction;
static THREAD_LOCAL bool has_reported, is_reporting;
static uintptr_t abort_start, abort_size;

void faults_find_abort(void) {
    Dl_info place;
    const Elf64_Sym *symbol = NULL;
    void *address = linker_find(RTLD_NEXT, "abort");
    if (address && dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol) {
        abort_start = (uintptr_t)address;
        abort_size = symbol->st_size;
    }
}

static bool stack_has_code(const ucontext_t *context, uintptr_t start, size_t size) {
    struct unwound_frame frames[64];
    size_t count = unwind_frames(context, frames, COUNT_OF(frames));
    for (size_t i = 0; i < count; i++)
        if (frames[i].instruction - start < size)
            return true;
    return false;
}

static bool is_inside_handler(const ucontext_t *context) {
    return handled.context && stack_has_code(context, (uintptr_t)handled.handler_return - 1, 1);
}

static void report_crash_once(const siginfo_t *info, const ucontext_t *context) {
    uintptr_t instruction = interrupted_frame(context).instruction;
    // A handler that gives up returns to the same fault, or raises a signal itself.
    if (has_reported && (!is_fault(info) || instruction == reported_instruction))
        return;
    has_reported = true;
    reported_instruction = instruction;
    if (is_inside_handler(context))
        finding_close(crash_finding(&handled.info, handled.context));
    else
        finding_close(
            crash_finding(!is_fault(info) && instruction == handled.instruction ? &handled.info : info, context));
}

static void report_death(void *data) {
    const struct fault *fault = data;
    lock_freeze(true);
    if (is_crash(fault->info->si_signo))
        report_crash_once(fault->info, fault->context);
    else
        report_termination(fault->info->si_signo);
    findings_issue();
    trace_end(ENDING_SIGNAL, fault->info->si_signo);
    lock_freeze(false);
}

static void report_death_if_aborting(void *data) {
    // When the handler returns, abort ends the process past clsan's hooks.
    if (stack_has_code(((const struct fault *)data)->context, abort_start, abort_size))
        report_death(data);
}

static void preview(void *data) {
    static uintptr_t shown[MOST_PREVIEWS];
    const struct fault *fault = data;
    uintptr_t instruction = interrupted_frame(fault->context).instruction + 1;
    // The last handler may have left by longjmp.
    if (!is_inside_handler(fault->context))
        handled.context = NULL;
    size_t at = 0;
    while (at < MOST_PREVIEWS && shown[at] && shown[at] != instruction)
        at++;
    if (at == MOST_PREVIEWS || shown[at] || has_reported || handled.context)
        return;
    shown[at] = instruction;
    finding_preview(crash_finding(fault->info, fault->context));
    findings_issue();
}

static void report(void (*how)(void *), const siginfo_t *info, const ucontext_t *context) {
    if (is_reporting || getpid() != process.pid)
        return;
    is_reporting = true;
    // clsan's own state may be half changed, and must not be shown to other threads.
    bool was_inside = lock_is_mine();
    lock_in_emergency();
    lock_freeze(was_inside);
    with_own_stack(how, &(struct fault){info, context});
    lock_freeze(false);
    unlock();
    is_reporting = false;
}

void fault_is_fatal(const siginfo_t *info, const ucontext_t *context) {
    report(report_death, info, context);
}

static bool looks_deliberate(const siginfo_t *info, const ucontext_t *context) {
    const struct disposition *disposition = &dispositions[info->si_signo];
    uintptr_t instruction = interrupted_frame(context).instruction;
    bool is_in_object = linker_object_at((void *)instruction);
    if (!is_fault(info))
        return false;
    // Drivers step over a kernel's division by zero, which OpenCL allows.
    if (disposition->is_drivers && (info->si_signo == SIGFPE || info->si_signo == SIGILL) &&
        (whereabouts.in_driver || !is_in_object))
        return true;
    if (disposition->runtime)
        return !whereabouts.in_driver;
    switch (info->si_signo) {
    case SIGSEGV:
        return (!is_in_object && instruction != (uintptr_t)info->si_addr) ||
               (info->si_code == SEGV_ACCERR && !is_stack_overflow(info, context));
    case SIGBUS:
        return true;
    default:
        // A probe for an instruction has a handler of its own, where a crash handler also catches SIGSEGV.
        return !disposition->is_drivers && disposition->action.sa_handler != dispositions[SIGSEGV].action.sa_handler;
    }
}

void fault_has_handler(const siginfo_t *info, const ucontext_t *context) {
    const struct disposition *disposition = &dispositions[info->si_signo];
    if (looks_deliberate(info, context))
        return;
    // A driver's handler only tidies up, and may hang doing so. Go's cannot recover from a fault in C.
    bool is_hopeless = !disposition->program_has_handler || (is_fault(info) && disposition->runtime == RUNTIME_GO);
    report(is_hopeless ? report_death : preview, info, context);
}

void fault_goes_to_handler(const siginfo_t *info, const ucontext_t *context, const void *handler_return) {
    // A signal that is raised while a fault is being handled is that fault's doing.
    if (is_fault(info) || !handled.context)
        handled = (struct handled_fault){*info, context, handler_return, interrupted_frame(context).instruction};
}

void fault_handler_returned(const siginfo_t *info, const ucontext_t *context) {
    if (handled.context == context)
        handled.context = NULL;
    if (info->si_signo == SIGABRT) {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, NULL);
        report(report_death_if_aborting, info, context);
    }
}

void fault_report_unrecovered(void) {
    if (is_inside_handler(NULL))
        fault_is_fatal(&handled.info, handled.context);
}
