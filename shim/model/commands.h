// Commands and the happens-before relation among them.
//
// Only commands that the host has not waited for take part: whatever it has waited for comes before all that it
// enqueues later. That keeps the relation as small as the program's backlog.
#pragma once

#include "model/calls.h"

struct work {
    cl_uint dimensions;
    bool has_local;
    size_t offset[3], global[3], local[3];
};

// What clsan has seen for itself, by the command's event. The program's waits prove less: in rusticl 22, clFinish
// returns at once if the queue has just been flushed.
enum __attribute__((packed)) sighted {
    SIGHTED_NEVER, // it has no event
    SIGHTED_NOT_YET,
    SIGHTED_RUNNING,
    SIGHTED_OVER,
    SIGHTED_LOST, // it counts as awaited, but may be running, and there is no event left to ask
};

struct command {
    struct link link; // in its queue's pending list, and then in `settled_commands`
    uint64_t sequence;
    uint64_t commands_before; // the sequence number of the newest when its call began
    uint64_t call_id;
    uint32_t pins;
    enum function function;
    struct site *site;
    struct object *queue, *kernel; // pinned
    const struct signature *signature;
    bool awaited;             // the host knows that it is complete
    bool follows_all_earlier; // in its queue
    bool is_gated;            // it waited, however indirectly, for a user event that was not set yet
    bool is_known_to_overrun; // from its source
    bool has_full_checks;
    bool is_in_finding;
    bool must_be_seen_to_end; // by its event, since a finding rests on it
    bool is_left_untimed;
    bool goes_without_event;  // of clsan's
    bool was_running_at_exit; // before clsan waited for its own work
    enum sighted sighted;
    uint32_t visit; // marks it during a search

    // What it waits for besides; both are pinned until it is awaited.
    struct command **dependencies;
    struct object **gates;
    uint32_t dependency_count, gate_count;

    struct host_use *uses[2];
    uint64_t source_checksum; // 0 if its source is not to be compared
    struct work work;
    const char *capture; // the folder that is kept if a finding names it, or NULL

    struct command_kind *kind; // under timing=sampled
    uint64_t start_ns, end_ns; // of its call
    cl_event event;            // clsan's own reference; a thread that asks about it takes it out meanwhile

    size_t encoded_size;
    uint8_t encoded[]; // the arguments
};

extern uint64_t newest_command;
// Set once a command has waited for one of another queue that had not been flushed.
extern bool may_wait_for_unflushed;
// The queues that have pending commands.
extern struct list busy_queues;
// Commands that have been awaited, and that wait for command_retire.
extern struct list settled_commands;

// A call to enqueue is described before it is passed on, so that the checks can see where it stands.
struct command *command_describe(const struct call *call, const struct function_row *row,
                                 const struct encoder *arguments);
// Once the driver has accepted it.
void command_enqueued(struct command *command, const struct call *call);

// Has the driver make an event for the call's command, where the program has asked for none. For clEnqueueMarker, that
// is a mistake that the driver has to see.
static inline void command_ask_for_event(struct call *call, const struct function_row *row) {
    if (row->roles.event_out && !call->args.words[row->roles.event_out] && row->function != FN_clEnqueueMarker)
        call->forwarded.words[row->roles.event_out] = (uintptr_t)&call->outputs.event;
}

// Before the call is passed on.
static inline void command_watch_for_end(struct call *call) {
    call->command->must_be_seen_to_end = true;
    call->command->goes_without_event = false;
    command_ask_for_event(call, call->row);
}

// For a thread that has taken the event out to ask about it.
void command_put_event_back(struct command *command, cl_event event);

void command_await(struct command *command);
// All that it waits for, when it is known to have started.
void command_await_predecessors(struct command *command);
bool context_has_pending(const struct object *context);
// Whether the program may have a command on any of the devices of this object's platform.
bool platform_may_be_busy(const struct object *object);
void context_await(const struct object *context);
// Those up to a sequence number.
void queue_await(struct object *queue, uint64_t newest);
// Takes a settled command off its list, passing that pin to the caller.
void command_retire(struct command *command);

void command_discard(struct command *command);

static inline struct command *command_pin(struct command *command) {
    command->pins++;
    return command;
}

// Accepts NULL.
static inline void command_unpin(struct command *command) {
    if (command && !--command->pins)
        command_discard(command);
}

static inline bool command_was_seen_to_end(const struct command *command) {
    return command->sighted == SIGHTED_OVER;
}

static inline bool command_is_surely_over(const struct command *command) {
    return command_was_seen_to_end(command) || (command->awaited && command->sighted == SIGHTED_NEVER);
}

static inline bool command_is_flushed(const struct command *command) {
    return command->awaited || command->sequence <= command->queue->queue.flushed;
}

// A forked child inherits no running commands.
void commands_after_fork(void);

static inline uint64_t work_items(const struct work *work) {
    return saturating_multiply(saturating_multiply(work->global[0], work->global[1]), work->global[2]);
}

// Whether a kernel's argument was an integer at its launch, and if so its value.
bool launch_integer(const struct command *launch, size_t index, int64_t *value);
void launch_work(const struct call *call, struct work *work);
