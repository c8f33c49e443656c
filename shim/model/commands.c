#include "model/commands.h"

#include "base/arena.h"
#include "host/extent.h"
#include "model/accesses.h"
#include "model/checksum.h"
#include "model/host_uses.h"
#include "record/values.h"

uint64_t newest_command;
bool may_wait_for_unflushed;
struct list busy_queues, settled_commands;

void launch_work(const struct call *call, struct work *work) {
    bool is_range = call->function == FN_clEnqueueNDRangeKernel;
    const size_t *offset = call_array(call, PARAMETER_INDEX(clEnqueueNDRangeKernel, global_offset));
    const size_t *global = call_array(call, PARAMETER_INDEX(clEnqueueNDRangeKernel, global_size));
    const size_t *local = call_array(call, PARAMETER_INDEX(clEnqueueNDRangeKernel, local_size));
    size_t given = is_range ? smaller(call->args.clEnqueueNDRangeKernel.work_dim, 3) : 0;
    work->has_local = !is_range || local;
    work->dimensions = is_range ? given : 1;
#pragma GCC unroll 3
    for (size_t i = 0; i < COUNT_OF(work->global); i++) {
        work->offset[i] = 0;
        work->global[i] = work->local[i] = 1;
    }
    for (size_t i = 0; i < given; i++) {
        work->offset[i] = offset ? offset[i] : 0;
        work->global[i] = global ? global[i] : 0;
        work->local[i] = local ? local[i] : 0;
    }
}

bool launch_integer(const struct command *launch, size_t index, int64_t *value) {
    struct decoder in = decoder_over(launch->encoded, launch->encoded_size);
    struct value item = {0};
    for (size_t i = 0; i < function_rows[launch->function].parameter_count; i++) {
        item = get_value(&in);
        skip_items(&in, &item);
    }
    for (size_t i = 0; i < index + 2; i++)
        item = get_value(&in);
    *value = (int64_t)item.number;
    return !in.overrun && (item.tag == VALUE_NUMBER || item.tag == VALUE_SIGNED);
}

static bool is_barrier(enum function function) {
    return function == FN_clEnqueueBarrier || function == FN_clEnqueueBarrierWithWaitList ||
           function == FN_clEnqueueWaitForEvents;
}

static bool is_marker(enum function function) {
    return function == FN_clEnqueueMarker || function == FN_clEnqueueMarkerWithWaitList;
}

static void add_dependency(struct command *command, struct command *on) {
    if (!on || on->awaited)
        return;
    command->dependencies[command->dependency_count++] = command_pin(on);
    command->is_gated |= on->is_gated;
    may_wait_for_unflushed |= on->queue != command->queue && !command_is_flushed(on);
}

static void add_dependencies(struct command *command, const struct call *call) {
    const struct queue *queue = &command->queue->queue;
    size_t count = call->wait_count + !!queue->barrier;
    if (count) {
        command->dependencies = arena_allocate(2 * count * sizeof(void *));
        command->gates = (struct object **)(command->dependencies + count);
    }
    add_dependency(command, queue->barrier);
    for (size_t i = 0; i < call->wait_count; i++) {
        struct object *event = object_find(call->waits[i]);
        if (!event || event->kind != OBJECT_EVENT) {
            command->is_gated = true;
        } else if (event->event.command) {
            add_dependency(command, event->event.command);
        } else if (!event->event.is_set) {
            command->gates[command->gate_count++] = object_pin(event);
            command->is_gated = true;
        }
    }
    command->is_gated |= command->follows_all_earlier && queue->gated_count;
}

static STAGE struct object *queue_of(const struct call *call, const struct function_row *row) {
    if (row->function != FN_clEnqueueCommandBufferKHR)
        return call->queue;
    const __auto_type args = &call->args.clEnqueueCommandBufferKHR;
    const struct object *buffer = call->objects[PARAMETER_INDEX(clEnqueueCommandBufferKHR, command_buffer)];
    if (args->num_queues && args->queues)
        return object_find(args->queues[0]);
    return buffer && buffer->held_count ? buffer->held[0] : NULL;
}

STAGE struct command *command_describe(const struct call *call, const struct function_row *row,
                                       const struct encoder *arguments) {
    struct object *queue = queue_of(call, row);
    if (!queue || queue->kind != OBJECT_QUEUE)
        return NULL;
    struct command *command = arena_allocate(sizeof *command + encoded_size(arguments));
    command->pins = 1;
    command->function = row->function;
    command->site = call->site;
    command->commands_before = call->commands_before;
    command->queue = object_pin(queue);
    command->encoded_size = encoded_size(arguments);
    memcpy(command->encoded, arguments->start, command->encoded_size);
    if (call->kernel) {
        command->kernel = object_pin(call->kernel);
        command->signature = call->kernel->kernel.signature;
        launch_work(call, &command->work);
    }
    command->follows_all_earlier = !(queue->queue.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
                                   (!call->wait_count && (is_barrier(row->function) || is_marker(row->function)));
    add_dependencies(command, call);
    return command;
}

static OUT_OF_LINE void begin_host_uses(struct command *command, const struct call *call) {
    for (size_t i = 0; i < call->transfer.count; i++) {
        const struct region *region = &call->transfer.regions[i];
        if (region->memory || call->function == FN_clEnqueueSVMMap)
            continue;
        // The gaps between rows are the program's to change, so a source counts only as far as it is solid.
        uintptr_t start = region->base + region->offset;
        size_t size = region->writes ? region_span(region) : region_solid_bytes(region);
        struct host_use *use = command->uses[i] =
            host_use_begin(region->writes ? HOST_USE_DESTINATION : HOST_USE_SOURCE, start, size, command, NULL);
        if (region->writes || command->is_gated || host_range_may_be_written(start, size))
            continue;
        // What is mapped now stays so during the call, since the driver may be reading it.
        bool is_readable = host_use_is_surely_readable(use) ||
                           (!protection_may_be_lifted && mappings_reach(start, size, false).obstacle == OBSTACLE_NONE);
        command->source_checksum = source_checksum(use, is_readable);
    }
}

void command_enqueued(struct command *command, const struct call *call) {
    struct queue *queue = &command->queue->queue;
    command->sequence = ++newest_command;
    command->call_id = call->id;
    command->start_ns = call->start_ns;
    command->end_ns = call->end_ns;
    if (!queue->pending.count)
        list_append(&busy_queues, &queue->link);
    list_append(&queue->pending, &command_pin(command)->link);
    queue->gated_count += command->is_gated;
    queue->last_thread = this_thread->id;
    if (is_barrier(call->function) && queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        queue->barrier = command;
    if (call->transfer.count && !call->blocks)
        begin_host_uses(command, call);
    memory_note_command(call, command);
}

static void settle(struct command *command) {
    if (command->awaited)
        return;
    struct queue *queue = &command->queue->queue;
    command->awaited = true;
    list_remove(&queue->pending, &command->link);
    list_append(&settled_commands, &command->link);
    queue->gated_count -= command->is_gated;
    if (queue->barrier == command)
        queue->barrier = NULL;
    if (queue->read_up_to == command)
        queue->read_up_to = NULL;
    if (!queue->pending.count)
        list_remove(&busy_queues, &queue->link);
}

static void settle_up_to(struct queue *queue, uint64_t newest) {
    for (struct command *oldest; (oldest = (struct command *)queue->pending.first) && oldest->sequence <= newest;)
        settle(oldest);
}

// Two calls that overlap in time may have reached the driver in either order, whatever their sequence numbers say.
static void settle_direct_predecessors(const struct command *command) {
    if (command->follows_all_earlier)
        settle_up_to(&command->queue->queue, command->commands_before);
    for (size_t i = 0; i < command->dependency_count; i++)
        settle(command->dependencies[i]);
}

// The settled list doubles as the list of work: each command added to it brings in what it waited for.
static void settle_predecessors(struct link *after) {
    for (struct link *link = after ? after->next : settled_commands.first; link; link = link->next)
        settle_direct_predecessors((struct command *)link);
}

void command_await_predecessors(struct command *command) {
    struct link *after = settled_commands.last;
    settle_direct_predecessors(command);
    settle_predecessors(after);
}

void command_await(struct command *command) {
    command_await_predecessors(command);
    settle(command);
}

static struct object *busy_queue_of(const struct object *context) {
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        if (queue->context == context)
            return queue;
    }
    return NULL;
}

bool context_has_pending(const struct object *context) {
    return busy_queue_of(context);
}

bool platform_may_be_busy(const struct object *object) {
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        if (queue->platform == object->platform)
            return true;
    }
    return other_thread_is_enqueueing();
}

void context_await(const struct object *context) {
    for (struct object *queue; (queue = busy_queue_of(context));)
        queue_await(queue, UINT64_MAX);
}

void queue_await(struct object *queue, uint64_t newest) {
    struct link *after = settled_commands.last;
    settle_up_to(&queue->queue, newest);
    settle_predecessors(after);
}

static OUT_OF_LINE void drop_dependencies(struct command *command) {
    for (size_t i = 0; i < command->dependency_count; i++)
        command_unpin(command->dependencies[i]);
    for (size_t i = 0; i < command->gate_count; i++)
        object_unpin(command->gates[i]);
    arena_free(command->dependencies);
    command->dependencies = NULL;
    command->dependency_count = command->gate_count = 0;
}

void command_retire(struct command *command) {
    list_remove(&settled_commands, &command->link);
    for (size_t i = 0; i < COUNT_OF(command->uses); i++) {
        if (command->uses[i])
            host_use_end(command->uses[i]);
        command->uses[i] = NULL;
    }
    if (command->dependencies)
        drop_dependencies(command);
}

OUT_OF_LINE void command_discard(struct command *command) {
    if (command->dependencies)
        drop_dependencies(command);
    object_unpin(command->kernel);
    object_unpin(command->queue);
    arena_free(command);
}

void command_put_event_back(struct command *command, cl_event event) {
    struct queue *queue = &command->queue->queue;
    command->event = event;
    if (!command->awaited && queue->read_up_to && queue->read_up_to->sequence >= command->sequence)
        queue->read_up_to = (struct command *)command->link.previous;
}

void commands_after_fork(void) {
    while (busy_queues.first)
        queue_await(LIST_ITEM(busy_queues.first, struct object, queue.link), UINT64_MAX);
    for (struct command *command; (command = (struct command *)settled_commands.first);) {
        command_retire(command);
        command->event = NULL;
        command_unpin(command);
    }
}
