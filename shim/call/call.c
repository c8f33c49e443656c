#include "call/call.h"

#include "base/arena.h"
#include "base/stacks.h"
#include "record/records.h"

static STAGE void make_current(struct call *call, const struct function_row *row) {
    struct thread *thread = this_thread;
    thread->current = call;
    if (LIKELY(thread->slot))
        thread->slot->function = call ? record_function(row->function) : 0;
}

static STAGE void take_parameter(struct call *call, const struct function_row *row, int index, uint64_t word) {
    call->forwarded.words[index] = call->args.words[index] = word;
    if (row->roles.pointers >> index & 1)
        call->given_pointers |= !!word << index;
}

static STAGE void take_parameters(struct call *call, const struct function_row *row, const uint64_t *words) {
    const struct roles *roles = &row->roles;
    FOR_PARAMETERS(i, row, take_parameter(call, row, i, words[i]));
    call->blocks = roles->blocking ? words[roles->blocking] : row->kind == FUNCTION_WAIT;
    if (roles->waits && words[roles->waits]) {
        call->waits = (const cl_event *)words[roles->waits];
        call->wait_count = call_count(call, roles->waits);
    }
}

// A later call is then no deeper in the same stack.
struct call *call_left_behind(const void *anchor) {
    struct call *call = this_thread ? this_thread->current : NULL;
    return call && stack_holds((uintptr_t)call->anchor) && stack_holds((uintptr_t)anchor) && call->anchor <= anchor
               ? call
               : NULL;
}

static COLD struct call *place_for_call(void) {
    struct thread *thread = this_thread;
    struct call **place = thread->current ? &thread->current->inner : &thread->outermost;
    if (!*place) {
        *place = arena_allocate(sizeof **place);
        (*place)->outer = thread->current;
    }
    if (!thread->slot)
        thread->slot = trace_claim_slot(thread->id);
    return *place;
}

STAGE struct call *call_begin(const struct function_row *row, const uint64_t *words, const void *caller) {
    struct thread *thread = this_thread;
    struct call *call = thread->slot && !thread->current ? thread->outermost : place_for_call();
    zero_small(&call->site, offsetof(struct call, transfer) - offsetof(struct call, site));
    call->transfer.count = call->transfer.bytes = 0;
    call->row = row;
    call->function = row->function;
    call->caller = caller;
    call->anchor = words;
    take_parameters(call, row, words);
    make_current(call, row);
    return call;
}

STAGE void call_end(struct call *call) {
    if (UNLIKELY(call->driver_message))
        arena_free(call->driver_message);
    make_current(call->outer, UNLIKELY(call->outer) ? call->outer->row : NULL);
}

void call_undo_alterations(struct call *call) {
    EACH_PARAMETER (i, call->altered) {
        call->forwarded.words[i] = call->args.words[i];
    }
    call->altered = 0;
}

struct site *call_site(struct call *call) {
    return call->site ? call->site : (call->site = site_of_call(call->caller, call->anchor));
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
    arena_free(call->longer_wait_list);
    *list = (uintptr_t)(call->longer_wait_list = longer);
    call->added_waits++;
}

void call_release_added_waits(struct call *call) {
    for (; call->added_waits; call->added_waits--)
        DRIVER(clReleaseEvent, call->longer_wait_list[call->wait_count + call->added_waits - 1]);
    arena_free(call->longer_wait_list);
}
