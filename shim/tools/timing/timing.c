#include "tools/timing/timing.h"

#include "base/call_clock.h"
#include "base/lock.h"
#include "call/answer.h"
#include "model/devices.h"
#include "record/records.h"

// A program that never waits is polled once this many commands are pending, so that memory stays flat.
enum { BACKLOG = 4096, POLL_EVERY = 256, BATCH = 128, MOST_BUSY_QUEUES = 256 };
enum { STILL_RUNNING = 2 };

void (*timing_on_failure)(const struct command *command, cl_int status);

struct reading {
    struct command *command;
    cl_event event;
    int outcome;
    cl_ulong stamps[4];
};

static bool read_stamps(struct reading *reading) {
    struct driver_visit visit = driver_enter(FN_clGetEventProfilingInfo);
    __typeof__(&clGetEventProfilingInfo) ask = visit.address;
    int left = COUNT_OF(reading->stamps);
    // The end comes first: it is the one that is missing if any is.
    while (left && succeeded(ask(reading->event, CL_PROFILING_COMMAND_QUEUED + left - 1, sizeof(cl_ulong),
                                 &reading->stamps[left - 1], NULL)))
        left--;
    driver_leave(&visit);
    return !left;
}

// The lock is not held.
static FLATTENED void read_event(struct reading *reading, bool should_be_complete) {
    cl_int status = CL_COMPLETE;
    if (!should_be_complete)
        DRIVER_ASK(clGetEventInfo, &status, reading->event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status == CL_COMPLETE && read_stamps(reading)) {
        reading->outcome = COMMAND_TIMED;
    } else {
        DRIVER_ASK(clGetEventInfo, &status, reading->event, CL_EVENT_COMMAND_EXECUTION_STATUS);
        reading->outcome = status > CL_COMPLETE ? STILL_RUNNING : status < 0 ? status : COMMAND_UNTIMED;
        if (status == CL_COMPLETE && read_stamps(reading))
            reading->outcome = COMMAND_TIMED;
    }
    if (reading->outcome != STILL_RUNNING)
        DRIVER(clReleaseEvent, reading->event);
}

// No driver tried gives both clocks at once. But a command is stamped as queued during the call that enqueues it,
// and ends before that is seen, so each one narrows the offset between the clocks, and corrects its drift.
static struct device_times on_host_clock(const struct reading *reading, uint64_t seen_ns) {
    const struct command *command = reading->command;
    struct device *device = &command->queue->queue.device->device;
    cl_ulong stamps[4] = {reading->stamps[0] ? reading->stamps[0] : reading->stamps[2]};
    for (size_t i = 1; i < COUNT_OF(stamps); i++)
        stamps[i] = larger(reading->stamps[i], stamps[i - 1]);
    int64_t least = (int64_t)(command->start_ns - stamps[0]);
    int64_t most = (int64_t)(command->end_ns - stamps[0]), by_end = (int64_t)(seen_ns - stamps[3]);
    if (by_end < most)
        most = by_end;
    if (device->clock_offset > most)
        device->clock_offset = most;
    if (device->clock_offset < least || !device->clock_is_aligned)
        device->clock_offset = least;
    device->clock_is_aligned = true;
    uint64_t offset = device->clock_offset;
    return (struct device_times){stamps[0] + offset, stamps[1] + offset, stamps[2] + offset, stamps[3] + offset};
}

static void record_reading(const struct reading *reading, uint64_t seen_ns) {
    struct command *command = reading->command;
    int outcome =
        reading->outcome == COMMAND_TIMED && !command->queue->queue.device ? COMMAND_UNTIMED : reading->outcome;
    struct device_times times = outcome == COMMAND_TIMED ? on_host_clock(reading, seen_ns) : (struct device_times){0};
    record_command(command->call_id, outcome, &times);
    command->is_recorded = true;
    if (outcome < 0)
        timing_on_failure(command, outcome);
}

static void CL_CALLBACK record_from_callback(cl_event event, cl_int status, void *command) {
    struct reading reading = {command, event, status < 0 ? status : COMMAND_UNTIMED, {0}};
    if (status == CL_COMPLETE && read_stamps(&reading))
        reading.outcome = COMMAND_TIMED;
    lock();
    record_reading(&reading, call_clock_ns());
    command_unpin(command);
    unlock();
}

// An event keeps its queue and context alive, so where that would show, the driver is left to report the end.
static void leave_to_callback(struct command *command, cl_event event) {
    command_pin(command);
    if (!call_back_when_done(command->queue, event, record_from_callback, command)) {
        // If a wait has passed over it, that wait is not to be believed.
        command->has_event = command->awaited;
        command->is_being_timed = false;
        command_unpin(command);
    }
    DRIVER(clReleaseEvent, event);
}

static struct reading claim(struct command *command) {
    struct reading reading = {.command = command, .event = command->event};
    command->event = NULL;
    command->is_being_timed = true;
    return reading;
}

void timing_collect(struct command **commands, size_t count) {
    struct reading readings[BATCH];
    while (count) {
        size_t claimed = 0;
        for (; count && claimed < BATCH; count--, commands++) {
            if ((*commands)->event) {
                readings[claimed++] = claim(*commands);
                continue;
            }
            if (!(*commands)->is_being_timed)
                record_command((*commands)->call_id, COMMAND_UNTIMED, NULL);
            command_unpin(*commands);
        }
        unsigned depth = lock_suspend();
        for (size_t i = 0; i < claimed; i++)
            read_event(&readings[i], !readings[i].command->must_be_seen_to_end);
        lock_resume(depth);
        uint64_t seen_ns = call_clock_ns();
        for (size_t i = 0; i < claimed; i++) {
            if (readings[i].outcome == STILL_RUNNING)
                leave_to_callback(readings[i].command, readings[i].event);
            else
                record_reading(&readings[i], seen_ns);
            command_unpin(readings[i].command);
        }
    }
}

static struct list postponed;

void timing_collect_later(struct command *command) {
    list_append(&postponed, &command->link);
}

void timing_after_fork(void) {
    postponed = (struct list){0};
}

bool timing_has_postponed(void) {
    return postponed.first;
}

void timing_collect_postponed(void) {
    for (struct command *command; !whereabouts.in_callback && (command = (struct command *)postponed.first);) {
        list_remove(&postponed, &command->link);
        timing_collect(&command, 1);
    }
}

// The next command that has an event to read. The list may have changed since `previous` was found.
static struct command *next_unread(const struct object *queue, const struct command *previous) {
    const struct link *link = previous && !previous->awaited ? previous->link.next : queue->queue.pending.first;
    while (link && !((struct command *)link)->event)
        link = link->next;
    return (struct command *)link;
}

enum poll_mode { UNTIL_ONE_IS_RUNNING, ALL, ALL_AND_LET_GO };

static void poll_queue(const struct object *queue, enum poll_mode mode) {
    struct command *previous = NULL;
    for (struct command *command; (command = next_unread(queue, previous));) {
        struct reading reading = claim(command_pin(command));
        command_unpin(previous);
        previous = command;
        read_event(&reading, false);
        if (reading.outcome != STILL_RUNNING) {
            record_reading(&reading, call_clock_ns());
        } else if (mode == ALL_AND_LET_GO || command->awaited) {
            leave_to_callback(command, reading.event);
        } else {
            command->event = reading.event;
            if (mode == UNTIL_ONE_IS_RUNNING || !(queue->queue.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
                break;
        }
    }
    command_unpin(previous);
}

static COLD void poll_queues(const struct object *context, enum poll_mode mode) {
    // Polling lets go of the lock, so the queues are taken in the order of their serials rather than of the list.
    for (uint64_t done = 0;;) {
        struct object *next = NULL;
        LIST_EACH (struct object, queue, &busy_queues, queue.link) {
            if (queue->serial > done && (!next || queue->serial < next->serial) &&
                (!context || queue->context == context) && next_unread(queue, NULL))
                next = queue;
        }
        if (!next)
            return;
        done = next->serial;
        poll_queue(object_pin(next), mode);
        object_unpin(next);
    }
}

void timing_poll_all(void) {
    timing_collect_postponed();
    poll_queues(NULL, ALL);
}

// Treating a command as awaited can hide a mistake, but cannot invent one.
static void trim_backlog(struct object *queue) {
    poll_queue(queue, UNTIL_ONE_IS_RUNNING);
    for (struct command *oldest; (oldest = (struct command *)queue->queue.pending.first) &&
                                 queue->queue.pending.count > BACKLOG / 2 && command_has_nothing_to_tell(oldest);)
        command_await(oldest);
}

// A program that makes a queue for each job, and never waits for it, would fill the list.
static void forget_finished_queues(void) {
    for (int tries = 0; tries < 2 && busy_queues.count > MOST_BUSY_QUEUES; tries++) {
        struct object *queue = LIST_ITEM(busy_queues.first, struct object, queue.link);
        list_remove(&busy_queues, &queue->queue.link);
        list_append(&busy_queues, &queue->queue.link);
        for (struct command *oldest; !queue->references && (oldest = (struct command *)queue->queue.pending.first) &&
                                     command_has_nothing_to_tell(oldest);)
            command_await(oldest);
    }
}

static STAGE bool asks_for_reference_count(const struct call *call, const struct function_row *row) {
    if (row->function != FN_clGetCommandQueueInfo && row->function != FN_clGetContextInfo &&
        row->function != FN_clGetMemObjectInfo && row->function != FN_clGetKernelInfo &&
        row->function != FN_clGetEventInfo)
        return false;
    cl_uint name = call_query(call).name;
    return name == CL_QUEUE_REFERENCE_COUNT || name == CL_CONTEXT_REFERENCE_COUNT || name == CL_MEM_REFERENCE_COUNT ||
           name == CL_KERNEL_REFERENCE_COUNT || name == CL_EVENT_REFERENCE_COUNT;
}

STAGE void timing_before(struct call *call, const struct function_row *row) {
    const struct object *first = call->objects[0];
    if (call_command(call, row)) {
        // For clEnqueueMarker, a missing event is a mistake that the driver has to see.
        if (row->roles.event_out && !call->args.words[row->roles.event_out] && row->function != FN_clEnqueueMarker)
            call->forwarded.words[row->roles.event_out] = (uintptr_t)&call->outputs.event;
    } else if (row->kind == FUNCTION_RELEASE && first && !first->references) {
        if (first->kind == OBJECT_QUEUE)
            poll_queue(first, ALL_AND_LET_GO);
        else if (first->kind == OBJECT_CONTEXT)
            poll_queues(first, ALL_AND_LET_GO);
        else if (object_is_memory(first) && first->memory.root->memory.has_destructor)
            poll_queues(first->context, ALL_AND_LET_GO);
    } else if (row->kind == FUNCTION_QUERY && asks_for_reference_count(call, row)) {
        timing_poll_all();
    }
}

STAGE void timing_keep_event(struct call *call, const struct function_row *row) {
    struct command *command = call->command;
    command->start_ns = call->start_ns;
    command->end_ns = call->end_ns;
    if (!row->roles.event_out)
        return;
    command->event = *(cl_event *)call->forwarded.words[row->roles.event_out];
    command->has_event = command->event;
    if (command->event && call->args.words[row->roles.event_out])
        DRIVER(clRetainEvent, command->event);
}

STAGE void timing_after(struct call *call, const struct function_row *row) {
    if (call->status != CL_SUCCESS)
        return;
    if (call_command(call, row)) {
        if (call->command->queue->queue.pending.count > BACKLOG &&
            ++call->command->queue->queue.since_poll % POLL_EVERY == 0)
            trim_backlog(call->command->queue);
    } else if (row->function == FN_clReleaseCommandQueue) {
        forget_finished_queues();
    } else if (row->function == FN_clGetEventInfo && call->objects[0]) {
        struct query query = call_query(call);
        const struct command *command = call->objects[0]->event.command;
        if (query.name == CL_EVENT_REFERENCE_COUNT && query.value && command && command->event)
            --*(cl_uint *)query.value;
    }
}
