#include "tools/timing/profiling.h"

#include "base/arena.h"
#include "call/answer.h"
#include "model/commands.h"
#include "model/devices.h"

static size_t property_words(const cl_queue_properties *properties) {
    size_t count = 0;
    while (properties && properties[count])
        count += 2;
    return count;
}

static STAGE bool needs_profiling_added(const struct call *call, const struct function_row *row) {
    return row->result_kinds == KIND(QUEUE) &&
           !(queue_flags_requested(call) & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

static void add_profiling(struct call *call) {
    if (call->function == FN_clCreateCommandQueue) {
        call->forwarded.clCreateCommandQueue.properties |= CL_QUEUE_PROFILING_ENABLE;
        return;
    }
    const cl_queue_properties *given = call->args.clCreateCommandQueueWithProperties.properties;
    size_t count = property_words(given), at = 0;
    cl_queue_properties *properties = call->scratch = arena_allocate((count + 3) * sizeof *properties);
    if (count)
        memcpy(properties, given, count * sizeof *properties);
    while (properties[at] && properties[at] != CL_QUEUE_PROPERTIES)
        at += 2;
    properties[at] = CL_QUEUE_PROPERTIES;
    properties[at + 1] |= CL_QUEUE_PROFILING_ENABLE;
    call->forwarded.clCreateCommandQueueWithProperties.properties = properties;
}

static void hide_profiling(struct queue *queue, const struct call *call) {
    const cl_queue_properties *given = call->args.clCreateCommandQueueWithProperties.properties;
    queue->profiling_is_hidden = true;
    if (call->function == FN_clCreateCommandQueue)
        return;
    queue->properties_size = given ? (property_words(given) + 1) * sizeof *given : 0;
    queue->properties = arena_allocate(queue->properties_size);
    if (given)
        memcpy(queue->properties, given, queue->properties_size);
}

// Drivers differ in how they give a list back, so the question goes to a queue made from the program's own.
static void answer_from_twin(struct call *call) {
    const struct queue *queue = &call->queue->queue;
    struct query query = call_query(call);
    if (!call->queue->context || !queue->device)
        return;
    cl_command_queue twin =
        DRIVER(clCreateCommandQueueWithProperties, object_handle(call->queue->context), object_handle(queue->device),
               queue->properties_size ? queue->properties : NULL, NULL);
    if (twin) {
        call_answer_with_status(
            call, DRIVER(clGetCommandQueueInfo, twin, query.name, query.capacity, query.value, query.size));
        DRIVER(clReleaseCommandQueue, twin);
    }
}

// Against the specification, rusticl gives times on any queue. A callback cannot wait to find out.
static bool driver_withholds_times(const struct object *queue) {
    struct object *device = queue->queue.device;
    if (!device || !queue->context || is_on_pocl(queue))
        return true;
    if (!device->device.withholds_times && !whereabouts.in_callback) {
        cl_command_queue plain =
            DRIVER(clCreateCommandQueue, object_handle(queue->context), object_handle(device), 0, NULL);
        cl_event marker = NULL;
        cl_ulong end;
        bool gives = plain && succeeded(DRIVER(clEnqueueMarker, plain, &marker)) &&
                     succeeded(DRIVER(clFinish, plain)) &&
                     DRIVER_ASK(clGetEventProfilingInfo, &end, marker, CL_PROFILING_COMMAND_END);
        device->device.withholds_times = gives ? -1 : 1;
        if (marker)
            DRIVER(clReleaseEvent, marker);
        if (plain)
            DRIVER(clReleaseCommandQueue, plain);
    }
    return device->device.withholds_times >= 0;
}

STAGE void profiling_before(struct call *call, const struct function_row *row) {
    if (needs_profiling_added(call, row)) {
        add_profiling(call);
    } else if (row->function == FN_clGetEventProfilingInfo) {
        const struct object *queue = call->objects[0] ? call->objects[0]->parent : NULL;
        if (queue && queue->queue.profiling_is_hidden && driver_withholds_times(queue))
            call_answer_with_status(call, CL_PROFILING_INFO_NOT_AVAILABLE);
    } else if (row->function == FN_clGetCommandQueueInfo && call->queue && call->queue->queue.properties &&
               call_query(call).name == CL_QUEUE_PROPERTIES_ARRAY) {
        answer_from_twin(call);
    }
}

STAGE void profiling_after(struct call *call, const struct function_row *row) {
    if (call->status != CL_SUCCESS)
        return;
    if (call->created && needs_profiling_added(call, row))
        return hide_profiling(&call->created->queue, call);
    if (!call->queue || !call->queue->queue.profiling_is_hidden)
        return;
    if (row->function == FN_clGetCommandQueueInfo) {
        struct query query = call_query(call);
        if (query.name == CL_QUEUE_PROPERTIES && query.value)
            *(cl_command_queue_properties *)query.value &= ~CL_QUEUE_PROFILING_ENABLE;
    } else if (row->function == FN_clSetCommandQueueProperty) {
        const __auto_type args = &call->args.clSetCommandQueueProperty;
        if (args->old_properties)
            *args->old_properties &= ~CL_QUEUE_PROFILING_ENABLE;
        call->queue->queue.profiling_is_hidden = !(args->properties & CL_QUEUE_PROFILING_ENABLE);
    }
}
