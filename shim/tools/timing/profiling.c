#include "tools/timing/profiling.h"

#include "base/options.h"
#include "call/answer.h"
#include "call/threads.h"
#include "device/own.h"
#include "device/quirks.h"
#include "device/traits.h"
#include "model/attachments.h"
#include "model/devices.h"

// On a queue that was given profiling by clsan.
struct disguise {
    struct attachment attachment;
    bool is_dropped; // since the program has set the property itself
    bool is_off;     // for now
    bool stays_on;
    bool was_made_from_list;
    size_t own_count;            // 0 for a NULL list
    cl_queue_properties lists[]; // the program's own, with its end, and then the one that the driver got
};

static const struct attachment_kind disguise_kind = {sizeof(struct disguise)};

static struct disguise *disguise_of(const struct object *queue) {
    struct disguise *disguise = queue ? attachment_of(queue, &disguise_kind) : NULL;
    return disguise && !disguise->is_dropped ? disguise : NULL;
}

// The driver's function is not safe for a queue that threads share.
void profiling_switch(const struct object *queue, bool is_wanted) {
    struct disguise *disguise = disguise_of(queue);
    if (!disguise || disguise->stays_on)
        return;
    bool is_shared = queue->queue.pending.count && queue->queue.last_thread != this_thread->id;
    disguise->stays_on = is_shared || (!is_wanted && !disguise->is_off && !quirks_of(queue)->switches_profiling);
    bool is_off = !is_wanted && !disguise->stays_on;
    if (is_off == disguise->is_off)
        return;
    disguise->is_off = is_off;
    DRIVER(clSetCommandQueueProperty, object_handle(queue), CL_QUEUE_PROFILING_ENABLE, !is_off, NULL);
}

static struct disguise *add_to_list(struct call *call) {
    const cl_queue_properties *given = call->args.clCreateCommandQueueWithProperties.properties;
    size_t count = 0, at = 0;
    while (given && given[count])
        count += 2;
    struct disguise *disguise = arena_allocate(sizeof *disguise + (2 * count + 4) * sizeof *given);
    cl_queue_properties *longer = disguise->lists + count + 1;
    disguise->was_made_from_list = true;
    disguise->own_count = given ? count + 1 : 0;
    for (size_t i = 0; i < count; i++)
        disguise->lists[i] = longer[i] = given[i];
    while (longer[at] && longer[at] != CL_QUEUE_PROPERTIES)
        at += 2;
    longer[at] = CL_QUEUE_PROPERTIES;
    longer[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
    call_alter(call, PARAMETER_INDEX(clCreateCommandQueueWithProperties, properties), (uintptr_t)longer);
    return disguise;
}

static struct disguise *add_profiling(struct call *call) {
    cl_command_queue_properties flags = queue_flags_requested(call);
    if (options.timing == TIMING_OFF || flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE))
        return NULL;
    if (call->function != FN_clCreateCommandQueue)
        return add_to_list(call);
    call_alter(call, PARAMETER_INDEX(clCreateCommandQueue, properties), flags | CL_QUEUE_PROFILING_ENABLE);
    return arena_allocate(sizeof(struct disguise));
}

// Drivers differ in how they give a list back, so the question goes to a queue made from the program's own.
static void answer_with_own_list(struct call *call) {
    const struct disguise *disguise = attachment_of(call->queue, &disguise_kind);
    struct object *context = call->queue->context, *device = call->queue->queue.device;
    struct query query = call_query(call);
    if (!disguise || !disguise->was_made_from_list || !context || !device)
        return;
    cl_command_queue plain = own_queue_with(context, device, disguise->own_count ? disguise->lists : NULL);
    if (plain)
        call_answer_with_status(
            call, DRIVER(clGetCommandQueueInfo, plain, query.name, query.capacity, query.value, query.size));
    own_release_queue(context, plain);
}

STAGE void *profiling_prepare(struct call *call, const struct function_row *row) {
    if (row->result_kinds == KIND(QUEUE))
        return add_profiling(call);
    if (row->function == FN_clGetEventProfilingInfo) {
        const struct object *queue = call->objects[0] ? call->objects[0]->parent : NULL;
        if (disguise_of(queue) && driver_withholds_times(queue))
            call_answer_with_status(call, CL_PROFILING_INFO_NOT_AVAILABLE);
    } else if (row->function == FN_clGetCommandQueueInfo && call->queue &&
               call_query(call).name == CL_QUEUE_PROPERTIES_ARRAY) {
        answer_with_own_list(call);
    }
    return NULL;
}

STAGE void profiling_commit(struct call *call, const struct function_row *row, void *state) {
    if (row->result_kinds == KIND(QUEUE) && state) {
        if (call->created)
            attach(call->created, &disguise_kind, state);
        else
            arena_free(state);
    } else if (row->function == FN_clGetCommandQueueInfo && disguise_of(call->queue)) {
        struct query query = call_query(call);
        if (query.name == CL_QUEUE_PROPERTIES && query.value)
            *(cl_command_queue_properties *)query.value &= ~CL_QUEUE_PROFILING_ENABLE;
    } else if (row->function == FN_clSetCommandQueueProperty && disguise_of(call->queue)) {
        const __auto_type args = &call->args.clSetCommandQueueProperty;
        if (args->old_properties)
            *args->old_properties &= ~CL_QUEUE_PROFILING_ENABLE;
        disguise_of(call->queue)->is_dropped = args->properties & CL_QUEUE_PROFILING_ENABLE;
    }
}
