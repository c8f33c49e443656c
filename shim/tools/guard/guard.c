// Which calls concern the guards.
#include "tools/guard/internal.h"

#include "base/options.h"
#include "model/kernels.h"
#include "model/memory.h"
#include "record/trace_file.h"

enum { MOST_CHECKS_PER_LULL = 256 };

const struct attachment_kind guard_attachment = {sizeof(struct guard)};

// Pinned: this thread's latest launch, if a guard that it uses is being watched.
static THREAD_LOCAL struct command *watched_launch;

// Returns the guard if it is to be ended once the call has succeeded.
static struct guard *before_end(struct guard *guard, struct call *call) {
    if (guard && guard->kind == GUARD_PAGES)
        return guard_pages_end_at_once(guard) ? guard : NULL;
    if (guard && guard->kind == GUARD_DEVICE_PADDING)
        device_canary_end(guard, call);
    else if (guard)
        guard_end_in_place(guard);
    return NULL;
}

static struct guard *next_owing_release(const struct object *context) {
    LIST_EACH (struct guard, guard, &suspected, link) {
        if (guard->root->context == context && guard->work.owed_release && !guard->work.enqueues)
            return guard;
    }
    return NULL;
}

static COLD void leave_context(const struct object *context) {
    for (struct guard *guard; (guard = next_owing_release(context));)
        device_canary_give_up(guard);
}

static STAGE struct guard *before_release(struct call *call, const struct function_row *row) {
    const struct object *released = call->objects[0], *ended = call_ended_context(call, row);
    bool ends_memory = object_is_memory(released) && released->memory.root->destroyed;
    struct guard *ending = ends_memory ? before_end(guard_of(released), call) : NULL;
    if (ended)
        leave_context(ended);
    return ending;
}

// Returns one of the guards that it has armed, if any.
static struct guard *before_launch(struct call *call) {
    struct guard *armed = NULL;
    for (size_t i = 0; i < call->kernel->kernel.signature->count; i++) {
        struct guard *guard = guard_at_risk(call, i);
        if (guard && guard->kind == GUARD_DEVICE_PADDING && !guard->work.arming && device_canary_arm(guard, call))
            armed = guard;
    }
    return armed;
}

STAGE void *guard_prepare(struct call *call, const struct function_row *row) {
    const __auto_type freeing = &call->args.clEnqueueSVMFree;
    if (UNLIKELY(options.kernels == KERNELS_OFF))
        return NULL;
    if (call_command(call, row) && call->kernel)
        return before_launch(call);
    if (row->kind == FUNCTION_CREATE)
        return guard_for_creation(call, row);
    if (row->kind == FUNCTION_RELEASE && call->objects[0])
        return before_release(call, row);
    if (row->kind == FUNCTION_FREE)
        before_end(guard_of(call->freed), call);
    else if (row->function == FN_clEnqueueUnmapMemObject)
        canaries_before_unmap(call);
    for (size_t i = 0; row->function == FN_clEnqueueSVMFree && freeing->pointers && i < freeing->num_pointers; i++)
        before_end(guard_of(shared_allocation_at((uintptr_t)freeing->pointers[i])), call);
    return NULL;
}

static void after_launch(const struct call *call) {
    for (size_t i = 0; i < call->kernel->kernel.signature->count; i++) {
        struct guard *guard = guard_at_risk(call, i);
        if (!guard || (guard->kind == GUARD_DEVICE_PADDING && !guard->work.arming))
            continue;
        suspects_add(guard, call, i);
        if (UNLIKELY(guard->is_watched) && !watched_launch && !call->command->is_gated && !whereabouts.in_callback &&
            !(blind_spots & BLIND_TO_WAITS)) {
            watched_launch = command_pin(call->command);
            lull_is_wanted = true;
        }
    }
}

STAGE void guard_commit(struct call *call, const struct function_row *row, void *state) {
    if (UNLIKELY(options.kernels == KERNELS_OFF))
        return;
    if (call_command(call, row) && call->kernel)
        after_launch(call);
    else if (row->kind == FUNCTION_RELEASE && state)
        guard_end_in_place(state);
    else if (row->kind == FUNCTION_CREATE && state)
        guard_created(state, call->created);
    else if (row->kind == FUNCTION_CREATE && call->created && call->created->parent)
        // A view's release may be what ends its root, whose own handle is dead by then.
        guard_follow_destruction(guard_of(call->created));
    else if (call->was_retried && (creates_buffer(row->function) || row->function == FN_clSVMAlloc))
        trace_count(COUNT_UNGUARDED_BUFFERS);
    else if (row->function == FN_clGetMemObjectInfo)
        guard_disguise_query(call);
}

void guard_rollback(struct call *call, void *state) {
    if (call->row->kind == FUNCTION_CREATE)
        guard_discard(state);
    // No event will tell when a fill ahead of a rejected launch is done.
    for (size_t i = 0; call->command && i < call->kernel->kernel.signature->count; i++) {
        struct guard *guard = guard_at_risk(call, i);
        if (guard && guard->work.arming == call->command)
            device_canary_disarm(guard);
    }
}

// This is the one wait that clsan adds, and only once it has reported an error.
static COLD void finish_watched_launch(void) {
    struct command *launch = watched_launch;
    watched_launch = NULL;
    if (!launch->awaited && launch->queue->references && succeeded(DRIVER(clFinish, object_handle(launch->queue))))
        command_await(launch);
    command_unpin(launch);
}

static OUT_OF_LINE void check_suspected(bool all) {
    for (size_t left = all ? suspected.count : smaller(suspected.count, MOST_CHECKS_PER_LULL); left && suspected.first;
         left--) {
        struct guard *guard = LIST_ITEM(suspected.first, struct guard, link);
        list_remove(&suspected, &guard->link);
        list_append(&suspected, &guard->link);
        if (guard->kind == GUARD_DEVICE_PADDING)
            device_canary_check(guard, all);
        else if (suspects_are_awaited(guard))
            canaries_check(guard);
    }
}

STAGE void guard_settled(enum moment moment, struct command *retired) {
    (void)retired;
    if (moment != MOMENT_LULL && moment != MOMENT_EXIT)
        return;
    if (UNLIKELY(watched_launch))
        finish_watched_launch();
    if (suspected.first)
        check_suspected(moment == MOMENT_EXIT);
}

void guard_after_fork(void) {
    while (suspected.first)
        suspects_forget(LIST_ITEM(suspected.first, struct guard, link), UINT64_MAX);
}

bool guard_has_pages_after(const struct object *memory) {
    const struct guard *guard = guard_of(memory);
    return guard && guard->kind == GUARD_PAGES &&
           memory->memory.root_offset + memory->memory.size == guard->root->memory.size;
}
