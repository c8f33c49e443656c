#include "model/calls.h"

#include "model/commands.h"

static STAGE void resolve_handle(struct call *call, const struct function_row *row, unsigned index) {
    unsigned kinds = row->parameters[index].kinds;
    struct object *object = object_find((void *)call->args.words[index]);
    if (UNLIKELY(!object || object->destroyed || !(kinds >> object->kind & 1))) {
        call->unresolved |= 1U << index;
        return;
    }
    call->objects[index] = object_pin(object);
    if (kinds == KIND(QUEUE))
        call->queue = object;
    else if (kinds == KIND(KERNEL))
        call->kernel = object;
}

STAGE void call_resolve_handles(struct call *call, const struct function_row *row) {
    call->commands_before = newest_command;
    FOR_PARAMETERS(i, row, if (row->roles.handles >> i & 1) resolve_handle(call, row, i));
}

static STAGE void unpin_parameter(struct call *call, int index) {
    object_unpin(call->objects[index]);
    call->objects[index] = NULL;
}

STAGE void call_unpin_objects(struct call *call, const struct function_row *row) {
    FOR_PARAMETERS(i, row, if (row->roles.handles >> i & 1) unpin_parameter(call, i));
    command_unpin(call_command(call, row));
    if (row->kind == FUNCTION_FREE)
        object_unpin(call->freed);
}

struct object *call_context(const struct call *call) {
    for (int i = 0; i < call->row->parameter_count; i++)
        if (call->objects[i])
            return call->objects[i]->kind == OBJECT_CONTEXT ? call->objects[i] : call->objects[i]->context;
    const struct object *event = call->wait_count ? object_find(call->waits[0]) : NULL;
    return event ? event->context : NULL;
}
