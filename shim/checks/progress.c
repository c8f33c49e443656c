// Commands that nothing makes the driver start, and those that the program leaves behind.
#include "checks/subjects.h"

#include "call/answer.h"
#include "model/accesses.h"
#include "model/waits.h"

enum { POLLS_OF_A_LOOP = 3 };

static COLD void report_unflushed(struct call *call, const char *verb, const struct command *command) {
    struct finding *finding =
        call_finding(call, RULE_UNFLUSHED_QUEUE, "%s %s %s in %s, which has not been flushed", call->row->name, verb,
                     command_name(command).text, object_name(command->queue).text);
    finding_note_command(finding, "command", command);
    finding_note_object(finding, command->queue);
    finding_note(finding, "help", "a driver that batches commands never starts it; call clFlush on that queue first");
    finding_close(finding);
}

void check_flushes(struct call *call) {
    const struct command *command = UNLIKELY(may_wait_for_unflushed) && call->blocks && !(blind_spots & BLIND_TO_WAITS)
                                        ? unflushed_command_behind(call)
                                        : NULL;
    if (command)
        report_unflushed(call, "depends on", command);
}

// Only a loop that goes on to the command's end, and enqueues nothing meanwhile, is a wait.
void check_poll(struct call *call) {
    static THREAD_LOCAL struct {
        uint64_t sequence, newest;
        unsigned polls;
    } loop;
    const struct command *command = call->objects[0] ? call->objects[0]->event.command : NULL;
    const cl_int *status = call_query(call).value;
    if (!command || !status || command->sequence <= command->queue->queue.flushed ||
        command->queue->queue.last_thread != this_thread->id)
        return;
    if (loop.sequence != command->sequence || loop.newest != newest_command)
        loop = (__typeof__(loop)){command->sequence, newest_command, 0};
    if (*status > CL_COMPLETE)
        loop.polls++;
    else if (loop.polls >= POLLS_OF_A_LOOP && !(blind_spots & BLIND_TO_WAITS))
        report_unflushed(call, "is called in a loop that waits for", command);
}

// One that waits for a user event was not meant to run.
void check_commands_in_flight(void) {
    const struct command *first = NULL;
    size_t count = 0;
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        LIST_EACH (struct command, command, &queue->queue.pending, link) {
            if (command->kernel && !command->is_gated && command->was_running_at_exit &&
                !work_is_empty(&command->work) && (count++, !first || command->sequence < first->sequence))
                first = command;
        }
    }
    if (!first || blind_spots & BLIND_TO_WAITS)
        return;
    struct finding *finding =
        finding_open(RULE_EXIT_IN_FLIGHT, first->site, 0, "the program exits while %s is in flight%s",
                     command_name(first).text, count > 1 ? ", and others too" : "");
    finding_note_pending(finding, "pending", NULL);
    finding_note(finding, "help",
                 "what it prints or stores may be lost, and the driver may crash as it ends; call clFinish first");
    finding_close(finding);
}
