#include "objects/side_queue.h"

#include "driver/driver.h"

cl_command_queue side_queue_take(struct object *context) {
    struct context *own = &context->as_context;
    own->side_queue_users++;
    if (own->is_lost)
        return NULL;
    if (own->side_queue || !context->held_count || context->destroyed)
        return own->side_queue;
    cl_command_queue queue =
        DRIVER(clCreateCommandQueue, object_handle(context), object_handle(context->held[0]), 0, NULL);
    if (own->side_queue && queue)
        DRIVER(clReleaseCommandQueue, queue);
    else if (queue)
        own->side_queue = queue;
    return own->side_queue;
}

void side_queue_give_back(struct object *context) {
    context->as_context.side_queue_users--;
}

void side_queue_close(struct object *context) {
    cl_command_queue queue = context->as_context.side_queue;
    if (!queue || context->as_context.side_queue_users)
        return;
    context->as_context.side_queue = NULL;
    DRIVER(clReleaseCommandQueue, queue);
}
