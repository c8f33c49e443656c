// Which calls concern the timing of commands.
#include "base/options.h"
#include "call/answer.h"
#include "tools/timing/price.h"
#include "tools/timing/profiling.h"
#include "tools/timing/readings.h"
#include "tools/timing/sampling.h"
#include "tools/tool.h"

// A program that never waits is polled once this many commands are pending, so that memory stays flat.
enum { BACKLOG = 4096, POLL_EVERY = 256, MOST_BUSY_QUEUES = 256 };

// Treating a command as awaited can hide a mistake, but cannot invent one.
static void forget_oldest(struct object *queue, size_t kept) {
    for (struct command *oldest; queue->queue.pending.count > kept;) {
        oldest = (struct command *)queue->queue.pending.first;
        if (oldest->sighted == SIGHTED_NEVER)
            oldest->sighted = SIGHTED_LOST;
        else if (!command_was_seen_to_end(oldest))
            return;
        command_await(oldest);
    }
}

static OUT_OF_LINE void trim_backlog(struct object *queue) {
    poll_queue(queue, UNTIL_ONE_IS_RUNNING);
    forget_oldest(queue, BACKLOG / 2);
}

// A program that makes a queue for each job, and never waits for it, would fill the list.
static void forget_finished_queues(void) {
    for (int tries = 0; tries < 2 && busy_queues.count > MOST_BUSY_QUEUES; tries++) {
        struct object *queue = LIST_ITEM(busy_queues.first, struct object, queue.link);
        list_remove(&busy_queues, &queue->queue.link);
        list_append(&busy_queues, &queue->queue.link);
        if (!queue->references)
            forget_oldest(queue, 0);
    }
}

static COLD void poll_all(void) {
    readings_collect();
    poll_queues(NULL, ALL);
}

static void note_those_running(void) {
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        LIST_EACH (struct command, command, &queue->queue.pending, link) {
            command->was_running_at_exit |= !command_was_seen_to_end(command) && !command->goes_without_event;
        }
    }
}

// clsan's events would keep these alive, and that would show.
static STAGE void before_last_release(struct object *released) {
    if (released->kind == OBJECT_QUEUE)
        poll_queue(released, ALL_AND_LET_GO);
    else if (released->kind == OBJECT_CONTEXT)
        poll_queues(released, ALL_AND_LET_GO);
    else if (object_is_memory(released) && released->memory.root->memory.has_destructor)
        poll_queues(released->context, ALL_AND_LET_GO);
}

// Events cost little on a CPU, and there they tell which launch has faulted.
static void choose_what_to_leave_out(const struct call *call) {
    struct command *command = call->command;
    const struct object *device = command->queue->queue.device;
    bool looks_at_each = options_check_inside_kernels() || options_inspect() || *options.capture.text;
    command->is_left_untimed = options.timing == TIMING_OFF || (!looks_at_each && sampling_skips(call));
    command->goes_without_event =
        command->is_left_untimed && !looks_at_each && device && !(device->device.type & CL_DEVICE_TYPE_CPU);
    profiling_switch(command->queue, !command->is_left_untimed);
}

STAGE void *timing_prepare(struct call *call, const struct function_row *row) {
    if (call_command(call, row)) {
        if (UNLIKELY(options.timing != TIMING_ALL))
            choose_what_to_leave_out(call);
        if (!call->command->goes_without_event)
            command_ask_for_event(call, row);
    } else if (row->kind == FUNCTION_RELEASE && call->objects[0] && !call->objects[0]->references) {
        before_last_release(call->objects[0]);
    } else if (call_asks_for_references(call, row)) {
        poll_all();
    }
    return profiling_prepare(call, row);
}

static STAGE void keep_event(const struct call *call, const struct function_row *row) {
    cl_event event = row->roles.event_out && !call->command->goes_without_event
                         ? *(cl_event *)call->forwarded.words[row->roles.event_out]
                         : NULL;
    if (!event)
        return;
    if (call->args.words[row->roles.event_out])
        DRIVER(clRetainEvent, event);
    call->command->event = event;
    call->command->sighted = SIGHTED_NOT_YET;
}

STAGE void timing_commit(struct call *call, const struct function_row *row, void *state) {
    if (call_command(call, row)) {
        keep_event(call, row);
        size_t backlog = call->command->queue->queue.pending.count;
        if (UNLIKELY(backlog > BACKLOG) && backlog % POLL_EVERY == 0)
            trim_backlog(call->command->queue);
    } else if (row->function == FN_clReleaseCommandQueue) {
        forget_finished_queues();
    } else if (row->function == FN_clGetEventInfo && call->objects[0]) {
        struct query query = call_query(call);
        const struct command *command = call->objects[0]->event.command;
        if (query.name == CL_EVENT_REFERENCE_COUNT && query.value && command && command->event)
            --*(cl_uint *)query.value;
    }
    profiling_commit(call, row, state);
}

void timing_rollback(struct call *call, void *state) {
    (void)call;
    arena_free(state);
}

STAGE void timing_settled(enum moment moment, struct command *retired) {
    switch (moment) {
    case MOMENT_RETIRED:
        return readings_add(retired);
    case MOMENT_LULL:
        return readings_collect();
    case MOMENT_EXIT:
        poll_all();
        return note_those_running();
    case MOMENT_DEATH:
        return poll_at_death();
    case MOMENT_FAREWELL:
        return price_judge();
    }
}

void timing_after_fork(void) {
    readings_after_fork();
    price_after_fork();
}
