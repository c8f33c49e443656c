#include "crash/report.h"

#include "base/clock.h"
#include "base/peek.h"
#include "base/process.h"
#include "crash/last_questions.h"
#include "describe/notes.h"
#include "model/kernels.h"
#include "model/waits.h"
#include "stack/unwind.h"

#include <unistd.h>

// A healthy program is in a short wait much of the time.
#define STUCK_AFTER_NS 200000000

bool is_stack_overflow(const siginfo_t *info, const ucontext_t *context) {
    uintptr_t address = (uintptr_t)info->si_addr, top = interrupted_frame(context).stack_pointer;
    char byte;
    // Nothing near the stack pointer faults unless the stack has run out; a huge frame moves it past the end.
    return info->si_signo == SIGSEGV && info->si_code > 0 && info->si_code != SI_KERNEL &&
           (address - (top - 4 * KIB) < 8 * KIB || (address > top && !peek(&byte, (void *)top, 1)));
}

static void add_cause(struct text *text, const siginfo_t *info, const ucontext_t *context) {
    uintptr_t address = (uintptr_t)info->si_addr;
    if (info->si_code <= 0 && info->si_pid != process.pid)
        text_add(text, ", sent by process %d", info->si_pid);
    else if (info->si_code <= 0)
        text_add(text, "%s", info->si_signo == SIGABRT ? "" : ", raised by the program");
    else if (is_stack_overflow(info, context))
        text_add(text, ": stack overflow");
    else if (info->si_signo == SIGFPE)
        text_add(text, "%s", info->si_code == FPE_INTDIV ? ": integer division by zero" : "");
    else if (info->si_code == SI_KERNEL)
        text_add(text, ": an address that cannot exist, or a misaligned vector");
    else if (info->si_signo != SIGILL)
        text_add(text, ": %s %saddress 0x%lx",
                 address == interrupted_frame(context).instruction ? "a jump to"
                 : fault_is_write(context)                         ? "a write to"
                                                                   : "a read of",
                 info->si_signo == SIGSEGV && info->si_code == SEGV_ACCERR ? "protected "
                 : address < 4 * KIB                                       ? "null-pointer "
                                                                           : "",
                 address);
}

static void note_calls(struct finding *finding) {
    struct call *own = this_thread ? this_thread->current : NULL;
    for (struct call *call = own; call; call = call->outer)
        if (call->forwarding)
            finding_note_call(finding, "inside", call);
        else
            finding_note(finding, "inside", "clsan's handling of %s", call->row->name);
    if (!own)
        finding_note(finding, "thread", "%d, %s", gettid(),
                     whereabouts.in_driver     ? "one of the driver's"
                     : whereabouts.in_callback ? "in a callback of the program's"
                                               : "not inside an OpenCL call");
    LIST_EACH (struct thread, thread, &threads, link) {
        const struct call *call = thread->current;
        if (thread != this_thread && call)
            finding_note(finding, "also", "thread %u is in %s%s%s", thread->id, call->row->name,
                         call->site ? " at " : "", call->site ? site_location(call->site) : "");
    }
}

// A CPU driver names a kernel's code after the kernel.
static const struct command *launch_at(struct site *site) {
    const char *stack = whereabouts.in_driver ? site_text(site)->stack : "";
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        LIST_EACH (struct command, command, &queue->queue.pending, link) {
            LOCAL_TEXT(symbol, 256);
            text_add(&symbol, "_kernel_%s_workgroup", command->signature ? command->signature->name->text : "");
            if (!command_was_seen_to_end(command) && strstr(stack, symbol.data))
                return command;
        }
    }
    return NULL;
}

struct finding *crash_finding(const siginfo_t *info, const ucontext_t *context) {
    if (findings_caused_abort())
        return NULL;
    LOCAL_TEXT(cause, 256);
    add_cause(&cause, info, context);
    if (this_thread && this_thread->current)
        text_add(&cause, ", in %s", this_thread->current->row->name);
    struct site *site = site_of_signal(context);
    const struct command *launch = launch_at(site);
    if (launch)
        text_add(&cause, ", in %s", command_name(launch).text);
    struct finding *finding = finding_open(RULE_CRASH, launch ? launch->site : site, info->si_signo, "SIG%s (%s)%s",
                                           sigabbrev_np(info->si_signo), sigdescr_np(info->si_signo), cause.data);
    if (launch)
        finding_note(finding, "code", "%s  %s", site_text(site)->function, site_location(site));
    if (launch)
        finding_note(finding, "help",
                     "the kernel went far outside its buffers; look for an index that is not in range, or a host "
                     "address in the data");
    finding_note_exact_checks(finding, launch);
    note_calls(finding);
    finding_note_pending(finding, "in flight", NULL);
    return finding;
}

static void add_running_kernel(struct text *text, const char *link, const struct command *named) {
    const struct command *running = command_seen_running();
    if (running && (!named || named->sighted != SIGHTED_RUNNING))
        text_add(text, "%s %s was running", link, command_name(running).text);
}

static void report_wait(enum rule rule, struct call *call, const char *cause) {
    struct blocker blocker = wait_blocker(call);
    LOCAL_TEXT(what, 640);
    if (blocker.user_event)
        text_add(&what, " for %s, a user event that was never set", object_name(blocker.user_event).text);
    else if (blocker.likeliest && call->blocks)
        text_add(&what, " for %s", command_name(blocker.likeliest).text);
    add_running_kernel(&what, ", while", call->blocks ? blocker.likeliest : NULL);
    struct finding *finding =
        finding_open(rule, call->site, 0, "%s ended the process after %s had %s %.1f s%s", cause, call->row->name,
                     call->blocks ? "waited" : "taken", (double)(now_ns() - call->start_ns) / 1e9, what.data);
    finding_note_call(finding, "call", call);
    if (!call->forwarding)
        finding_note(finding, "note", "at that moment clsan was at work on the call, not the driver");
    finding_note_object(finding, blocker.user_event);
    finding_note_pending(finding, "in flight", NULL);
    finding_close(finding);
}

static bool is_stuck(const struct call *call) {
    return call && call->blocks && call->forwarding && !call->reported && now_ns() - call->start_ns >= STUCK_AFTER_NS;
}

void report_termination(int number) {
    LOCAL_TEXT(cause, 16);
    text_add(&cause, "SIG%s", sigabbrev_np(number));
    bool has_asked = false;
    LIST_EACH (struct thread, thread, &threads, link) {
        if (!is_stuck(thread->current))
            continue;
        if (!has_asked)
            ask_last_questions();
        has_asked = true;
        report_wait(RULE_STUCK_WAIT, thread->current, cause.data);
    }
}

void report_timeout(struct site *site) {
    bool explained = false;
    ask_last_questions();
    LIST_EACH (struct thread, thread, &threads, link) {
        if (thread->current && thread->current->id) {
            report_wait(RULE_TIMEOUT, thread->current, "the timeout");
            explained = true;
        }
    }
    if (explained)
        return;
    LOCAL_TEXT(running, 320);
    add_running_kernel(&running, ", but", NULL);
    struct finding *finding = finding_open(
        RULE_TIMEOUT, site, 0,
        "the timeout ended the process, which began to use OpenCL here; no thread was waiting in it%s", running.data);
    finding_note_pending(finding, "in flight", NULL);
    finding_close(finding);
}
