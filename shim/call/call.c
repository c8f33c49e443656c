#include "call/call.h"

#include "base/arena.h"
#include "model/commands.h"
#include "record/records.h"
#include "stack/unwind.h"

static STAGE void make_current(struct call *call, const struct function_row *row) {
    struct thread *thread = this_thread;
    thread->current = call;
    if (LIKELY(thread->slot))
        thread->slot->function = call ? record_function(row->function) : 0;
}

static STAGE void resolve_handle(struct call *call, const struct function_row *row, unsigned index, uint64_t word) {
    unsigned kinds = row->parameters[index].kinds;
    struct object *object = object_find((void *)word);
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

static STAGE void resolve_parameter(struct call *call, const struct function_row *row, int index, uint64_t word) {
    call->forwarded.words[index] = call->args.words[index] = word;
    if (row->roles.handles >> index & 1)
        resolve_handle(call, row, index, word);
    else if (row->roles.pointers >> index & 1)
        call->given_pointers |= !!word << index;
}

static STAGE void resolve_parameters(struct call *call, const struct function_row *row, const uint64_t *words) {
    const struct roles *roles = &row->roles;
    FOR_PARAMETERS(i, row, resolve_parameter(call, row, i, words[i]));
    call->blocks = roles->blocking ? words[roles->blocking] : row->kind == FUNCTION_WAIT;
    if (roles->waits && words[roles->waits]) {
        call->waits = (const cl_event *)words[roles->waits];
        call->wait_count = call_count(call, roles->waits);
    }
}

// An exception or a longjmp has left a call if a later one is no deeper in the same stack.
static bool was_abandoned(const struct call *call, const void *frame) {
    uintptr_t earlier = (uintptr_t)call->frame, later = (uintptr_t)frame;
    return earlier >= thread_stack.low && earlier <= later && later < thread_stack.high;
}

static COLD struct call *place_for_call(const void *frame) {
    struct thread *thread = this_thread ? this_thread : meet_this_thread();
    while (thread->current && was_abandoned(thread->current, frame))
        call_abandon(thread->current);
    struct call **place = thread->current ? &thread->current->inner : &thread->outermost;
    if (!*place) {
        *place = arena_allocate(sizeof **place);
        (*place)->outer = thread->current;
    }
    if (!thread->slot)
        thread->slot = trace_claim_slot(thread->id);
    return *place;
}

STAGE struct call *call_begin(const struct function_row *row, const uint64_t *words, const void *caller,
                              const void *frame) {
    struct thread *thread = this_thread;
    struct call *call = thread && thread->slot && !thread->current ? thread->outermost : place_for_call(frame);
    zero_small(&call->site, offsetof(struct call, transfer) - offsetof(struct call, site));
    call->transfer.count = call->transfer.bytes = 0;
    call->row = row;
    call->function = row->function;
    call->caller = caller;
    call->frame = frame;
    call->anchor = words;
    call->commands_before = newest_command;
    resolve_parameters(call, row, words);
    make_current(call, row);
    return call;
}

static STAGE void unpin_parameter(struct call *call, int index) {
    object_unpin(call->objects[index]);
    call->objects[index] = NULL;
}

STAGE void call_end(struct call *call, const struct function_row *row) {
    FOR_PARAMETERS(i, row, if (row->roles.handles >> i & 1) unpin_parameter(call, i));
    command_unpin(call_command(call, row));
    if (UNLIKELY(call->scratch))
        arena_free(call->scratch);
    if (UNLIKELY(call->driver_message))
        arena_free(call->driver_message);
    make_current(call->outer, UNLIKELY(call->outer) ? call->outer->row : NULL);
}

COLD void call_abandon(struct call *call) {
    call_end(call, call->row);
}

struct site *call_site(struct call *call) {
    return call->site ? call->site : (call->site = site_of_call(call->caller, call->anchor));
}

struct object *call_context(const struct call *call) {
    for (int i = 0; i < call->row->parameter_count; i++)
        if (call->objects[i])
            return call->objects[i]->kind == OBJECT_CONTEXT ? call->objects[i] : call->objects[i]->context;
    const struct object *event = call->wait_count ? object_find(call->waits[0]) : NULL;
    return event ? event->context : NULL;
}

void call_add_wait(struct call *call, cl_event event) {
    uint64_t *count = &call->forwarded.words[call->row->roles.event_out - 2], *list = count + 1;
    // A list that does not match its count is a mistake that the driver has to see.
    if (!*count != !*list) {
        DRIVER(clReleaseEvent, event);
        return;
    }
    cl_event *longer = arena_allocate((*count + 1) * sizeof event);
    if (*count)
        memcpy(longer, (void *)*list, *count * sizeof event);
    longer[(*count)++] = event;
    arena_free(call->scratch);
    *list = (uintptr_t)(call->scratch = longer);
    call->added_waits++;
}

void call_release_added_waits(struct call *call) {
    for (; call->added_waits; call->added_waits--)
        DRIVER(clReleaseEvent, ((cl_event *)call->scratch)[call->wait_count + call->added_waits - 1]);
}
