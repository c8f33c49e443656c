#include "tools/timing/readings.h"

#include "base/clock.h"
#include "device/events.h"
#include "model/attachments.h"
#include "record/records.h"
#include "tools/timing/price.h"
#include "tools/timing/sampling.h"

enum { BATCH = 128, STILL_RUNNING = 2 };

struct device_clock {
    struct attachment attachment;
    int64_t offset; // to the host's
    bool is_aligned;
};

static const struct attachment_kind clock_kind = {sizeof(struct device_clock)};
static struct list retired;

void (*timing_on_failure)(const struct command *command, cl_int status);

struct reading {
    struct command *command;
    cl_event event;
    cl_ulong stamps[4];
    int outcome;
    bool should_be_complete;
};

static bool read_stamps(struct reading *reading) {
    if (reading->command->is_left_untimed)
        return false;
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
    struct device_clock *clock = attachment_for(command->queue->queue.device, &clock_kind);
    cl_ulong stamps[4] = {reading->stamps[0] ? reading->stamps[0] : reading->stamps[2]};
    for (size_t i = 1; i < COUNT_OF(stamps); i++)
        stamps[i] = larger(reading->stamps[i], stamps[i - 1]);
    int64_t least = (int64_t)(command->start_ns - stamps[0]);
    int64_t most = (int64_t)(command->end_ns - stamps[0]), by_end = (int64_t)(seen_ns - stamps[3]);
    if (by_end < most)
        most = by_end;
    if (clock->offset > most)
        clock->offset = most;
    if (clock->offset < least || !clock->is_aligned)
        clock->offset = least;
    clock->is_aligned = true;
    uint64_t offset = clock->offset;
    return (struct device_times){stamps[0] + offset, stamps[1] + offset, stamps[2] + offset, stamps[3] + offset};
}

static void record_untimed(const struct command *command) {
    if (sampling_estimate_ns(command))
        record_estimate(command->call_id, sampling_estimate_ns(command));
    else
        record_command(command->call_id, COMMAND_UNTIMED, NULL);
}

static void record_reading(const struct reading *reading, uint64_t seen_ns) {
    struct command *command = reading->command;
    int outcome =
        reading->outcome == COMMAND_TIMED && !command->queue->queue.device ? COMMAND_UNTIMED : reading->outcome;
    struct device_times times = outcome == COMMAND_TIMED ? on_host_clock(reading, seen_ns) : (struct device_times){0};
    if (outcome == COMMAND_UNTIMED)
        record_untimed(command);
    else
        record_command(command->call_id, outcome, &times);
    command->sighted = SIGHTED_OVER;
    price_add_event(command);
    if (command->kind && outcome == COMMAND_TIMED)
        sampling_learn(command, times.end_ns - times.start_ns);
    if (outcome < 0)
        timing_on_failure(command, outcome);
}

static void CL_CALLBACK record_from_callback(cl_event event, cl_int status, void *command) {
    struct reading reading = {.command = command, .event = event, .outcome = status < 0 ? status : COMMAND_UNTIMED};
    if (status == CL_COMPLETE && read_stamps(&reading))
        reading.outcome = COMMAND_TIMED;
    lock();
    record_reading(&reading, now_ns());
    command_unpin(command);
    unlock();
}

// An event keeps its queue and context alive, so where that would show, the driver is left to report the end.
static void leave_to_callback(struct command *command, cl_event event) {
    command_pin(command);
    if (!call_back_when_done(command->queue, event, record_from_callback, command)) {
        // If a wait has passed over it, that wait is not to be believed.
        command->sighted = command->awaited ? SIGHTED_LOST : SIGHTED_NEVER;
        command_unpin(command);
    }
    DRIVER(clReleaseEvent, event);
}

static struct reading claim(struct command *command) {
    struct reading reading = {
        .command = command, .event = command->event, .should_be_complete = !command->must_be_seen_to_end};
    command->event = NULL;
    return reading;
}

void readings_add(struct command *command) {
    list_append(&retired, &command_pin(command)->link);
}

void readings_after_fork(void) {
    retired = (struct list){0};
}

static size_t claim_batch(struct reading *readings) {
    size_t claimed = 0;
    for (struct command *command; claimed < BATCH && (command = (struct command *)retired.first);) {
        list_remove(&retired, &command->link);
        // One without an event keeps its place, so that its estimate comes from those just before it.
        if (command->event || command->goes_without_event) {
            readings[claimed++] = claim(command);
            continue;
        }
        if (command->sighted == SIGHTED_NEVER || command->sighted == SIGHTED_LOST)
            record_command(command->call_id, COMMAND_UNTIMED, NULL);
        command_unpin(command);
    }
    return claimed;
}

OUT_OF_LINE void readings_collect(void) {
    struct reading readings[BATCH];
    for (size_t claimed; !whereabouts.in_callback && (claimed = claim_batch(readings));) {
        uint64_t began_ns = now_ns();
        unsigned depth = lock_suspend();
        for (size_t i = 0; i < claimed; i++)
            if (readings[i].event)
                read_event(&readings[i], readings[i].should_be_complete);
        lock_resume(depth);
        uint64_t seen_ns = now_ns();
        price_add_reading(seen_ns - began_ns);
        for (size_t i = 0; i < claimed; i++) {
            if (!readings[i].event)
                record_untimed(readings[i].command);
            else if (readings[i].outcome == STILL_RUNNING)
                leave_to_callback(readings[i].command, readings[i].event);
            else
                record_reading(&readings[i], seen_ns);
            command_unpin(readings[i].command);
        }
    }
}

// The next command that has an event to read. The list may have changed since `previous` was found.
static struct command *next_unread(struct queue *queue, const struct command *previous) {
    bool goes_on = previous && !previous->awaited;
    const struct command *after = goes_on ? previous : queue->read_up_to;
    struct link *link = after ? after->link.next : queue->pending.first;
    for (; link && !((struct command *)link)->event; link = link->next)
        if (link->previous == (struct link *)queue->read_up_to)
            queue->read_up_to = (struct command *)link;
    return (struct command *)link;
}

void poll_queue(struct object *queue, enum poll_mode mode) {
    struct command *previous = NULL;
    for (struct command *command; (command = next_unread(&queue->queue, previous));) {
        struct reading reading = claim(command_pin(command));
        command_unpin(previous);
        previous = command;
        read_event(&reading, false);
        if (reading.outcome != STILL_RUNNING) {
            record_reading(&reading, now_ns());
        } else if (mode == ALL_AND_LET_GO || command->awaited) {
            leave_to_callback(command, reading.event);
        } else {
            command_put_event_back(command, reading.event);
            if (mode == UNTIL_ONE_IS_RUNNING || !(queue->queue.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
                break;
        }
    }
    command_unpin(previous);
}

COLD void poll_queues(const struct object *context, enum poll_mode mode) {
    // Polling lets go of the lock, and the list may change meanwhile.
    struct object **queues = arena_allocate(busy_queues.count * sizeof(void *));
    size_t count = 0;
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        if ((!context || queue->context == context) && next_unread(&queue->queue, NULL))
            queues[count++] = object_pin(queue);
    }
    for (size_t i = 0; i < count; i++) {
        poll_queue(queues[i], mode);
        object_unpin(queues[i]);
    }
    arena_free(queues);
}

static void ask_at_death(struct command *command) {
    struct reading reading = {.command = command, .event = command->event};
    cl_int status = CL_QUEUED;
    DRIVER_ASK(clGetEventInfo, &status, reading.event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status == CL_RUNNING)
        command->sighted = SIGHTED_RUNNING;
    if (status > CL_COMPLETE)
        return;
    reading.outcome = status < 0 ? status : read_stamps(&reading) ? COMMAND_TIMED : COMMAND_UNTIMED;
    command->event = NULL;
    record_reading(&reading, now_ns());
}

void poll_at_death(void) {
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        LIST_EACH (struct command, command, &queue->queue.pending, link) {
            if (command->event)
                ask_at_death(command);
        }
    }
}
