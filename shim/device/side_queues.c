#include "device/side_queues.h"

#include "device/own.h"
#include "model/attachments.h"

struct side_queues {
    struct attachment attachment;
    size_t users;
    bool are_closing;
    cl_command_queue for_device[];
};

static const struct attachment_kind side_queues_kind = {sizeof(struct side_queues)};

static struct side_queues *queues_of(struct object *context) {
    struct side_queues *queues = attachment_of(context, &side_queues_kind);
    return queues ? queues
                  : attach(context, &side_queues_kind,
                           arena_allocate(sizeof *queues + context->held_count * sizeof(cl_command_queue)));
}

cl_command_queue side_queue_take(struct object *context, const struct object *device) {
    struct side_queues *queues = queues_of(context);
    size_t index = 0;
    while (index < context->held_count && context->held[index] != device)
        index++;
    queues->users++;
    if (index == context->held_count || context->as_context.is_lost)
        return NULL;
    cl_command_queue *place = &queues->for_device[index];
    if (!*place && !context->destroyed) {
        cl_command_queue made = own_queue(context, device);
        if (*place)
            own_release_queue(context, made);
        else
            *place = made;
    }
    return *place;
}

void side_queue_give_back(struct object *context) {
    struct side_queues *queues = queues_of(context);
    queues->users--;
    for (size_t i = 0; queues->are_closing && !queues->users && i < context->held_count; i++) {
        cl_command_queue queue = queues->for_device[i];
        queues->for_device[i] = NULL;
        own_release_queue(context, queue);
    }
}

void side_queue_open(struct object *context, const struct object *device) {
    side_queue_take(context, device);
    side_queue_give_back(context);
}

void side_queues_close(struct object *context) {
    struct side_queues *queues = attachment_of(context, &side_queues_kind);
    if (queues) {
        queues->are_closing = true;
        queues->users++;
        side_queue_give_back(context);
    }
}
