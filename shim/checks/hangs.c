// Waits that can never end.
#include "checks/subjects.h"

#include "model/waits.h"

#include <sys/stat.h>

_Atomic bool threads_at_user_events;

// Counts threads however they were made. Returns -1 if it cannot be known.
static long count_program_threads(void) {
    struct stat tasks;
    // The folder has a link for each thread, besides the usual two.
    return stat("/proc/self/task", &tasks) == 0 ? (long)tasks.st_nlink - 2 - driver_threads : -1;
}

static bool waits_for_user_event(const struct call *call) {
    return call && call->blocks && wait_blocker(call).user_event;
}

static void report_deadlock(struct call *call) {
    struct blocker blocker = wait_blocker(call);
    struct finding *finding =
        call_finding(call, RULE_DEADLOCK, "%s waits for %s, a user event, and no thread is left to complete it",
                     call->row->name, object_name(blocker.user_event).text);
    finding_note_object(finding, blocker.user_event);
    if (blocker.gated && blocker.gated != call->command)
        finding_note_command(finding, "gated", blocker.gated);
    finding_note(finding, "help", "call clSetUserEventStatus before the wait");
    pass_on(finding, call);
}

static void check_all_threads(long leaving) {
    long stuck = 0;
    LIST_EACH (struct thread, thread, &threads, link) {
        stuck += waits_for_user_event(thread->current);
    }
    if (!stuck || callbacks_expected || whereabouts.in_callback || blind_spots & BLIND_TO_WAITS ||
        count_program_threads() != stuck + leaving)
        return;
    LIST_EACH (struct thread, thread, &threads, link) {
        if (waits_for_user_event(thread->current) && !thread->current->reported)
            report_deadlock(thread->current);
    }
}

void check_wait(struct call *call) {
    bool may_be_gated = call->command ? call->command->is_gated : !call->queue || call->queue->queue.gated_count;
    if (!call->blocks || !may_be_gated || !waits_for_user_event(call))
        return;
    threads_at_user_events = true;
    check_all_threads(0);
}

void check_thread_exit(void) {
    check_all_threads(1);
}
