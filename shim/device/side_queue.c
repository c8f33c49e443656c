#include "device/side_queue.h"

#include "call/answer.h"
#include "driver/driver.h"

void side_queue_open(struct object *context) {
    struct context *own = &context->as_context;
    if (own->is_lost || own->side_queue || !context->held_count || context->destroyed)
        return;
    cl_command_queue queue =
        DRIVER(clCreateCommandQueue, object_handle(context), object_handle(context->held[0]), 0, NULL);
    if (own->side_queue && queue)
        DRIVER(clReleaseCommandQueue, queue);
    else if (queue)
        own->side_queue = queue;
}

cl_command_queue side_queue_take(struct object *context) {
    struct context *own = &context->as_context;
    own->side_queue_users++;
    side_queue_open(context);
    return own->is_lost ? NULL : own->side_queue;
}

void side_queue_give_back(struct object *context) {
    context->as_context.side_queue_users--;
}

static void close_queue(struct object *context) {
    cl_command_queue queue = context->as_context.side_queue;
    if (!queue || context->as_context.side_queue_users)
        return;
    context->as_context.side_queue = NULL;
    DRIVER(clReleaseCommandQueue, queue);
}

static cl_uint reference_count(const struct object *context) {
    cl_uint count = 0;
    DRIVER_ASK(clGetContextInfo, &count, object_handle(context), CL_CONTEXT_REFERENCE_COUNT);
    return count;
}

// Some drivers count a context's queues and other objects among its references, and some do not.
static OUT_OF_LINE cl_uint without_own_references(struct object *context, cl_uint count) {
    const struct context *own = &context->as_context;
    if (!own->side_queue && !own->own_objects)
        return count;
    cl_uint before = reference_count(context);
    cl_command_queue queue =
        DRIVER(clCreateCommandQueue, object_handle(context), object_handle(context->held[0]), 0, NULL);
    cl_uint with_queue = reference_count(context);
    cl_mem buffer = DRIVER(clCreateBuffer, object_handle(context), 0, 1, NULL, NULL);
    cl_uint added =
        (own->side_queue && with_queue > before) + (reference_count(context) > with_queue ? own->own_objects : 0);
    if (buffer)
        DRIVER(clReleaseMemObject, buffer);
    if (queue)
        DRIVER(clReleaseCommandQueue, queue);
    return count > added ? count - added : count;
}

STAGE void side_queue_before(const struct call *call, const struct function_row *row) {
    struct object *ended = call_ended_context(call, row);
    if (ended)
        close_queue(ended);
}

STAGE void side_queue_after(const struct call *call, const struct function_row *row) {
    if (call_asks_for_context_references(call, row) && call_goes_to_driver(call) && call->status == CL_SUCCESS) {
        cl_uint *count = call_query(call).value;
        *count = without_own_references(call->objects[0], *count);
    }
}
