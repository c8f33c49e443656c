// Which calls concern the guards.
#include "tools/guard/internal.h"

#include "base/options.h"
#include "model/memory.h"

static void end_guard(struct guard *guard) {
    if (guard && guard->kind == GUARD_PAGES)
        guard_end_pages(guard);
    else if (guard && !guard->is_retained && canaries_last_check(guard))
        guard_discard(guard);
}

STAGE void guard_before_model(struct call *call, const struct function_row *row) {
    const __auto_type freeing = &call->args.clEnqueueSVMFree;
    if (row->kind == FUNCTION_FREE)
        end_guard(guard_of(shared_allocation_at((uintptr_t)call->args.clSVMFree.pointer)));
    for (size_t i = 0; row->function == FN_clEnqueueSVMFree && freeing->pointers && i < freeing->num_pointers; i++)
        end_guard(guard_of(shared_allocation_at((uintptr_t)freeing->pointers[i])));
}

static STAGE void before_release(const struct call *call, const struct function_row *row) {
    const struct object *released = call->objects[0];
    if (object_is_memory(released) && released->memory.root->destroyed)
        end_guard(guard_of(released));
    struct object *ended = call_ended_context(call, row);
    if (ended)
        canaries_drop_context(ended);
}

STAGE void guard_before(struct call *call, const struct function_row *row) {
    if (UNLIKELY(options.kernels == KERNELS_OFF || !call_goes_to_driver(call)))
        return;
    if (call_command(call, row) && call->kernel) {
        canaries_before_launch(call);
        read_only_before_launch(call);
    } else if (row->kind == FUNCTION_RELEASE && call->objects[0]) {
        before_release(call, row);
    } else if (row->kind == FUNCTION_CREATE) {
        guard_creation(call, row);
    } else if (row->function == FN_clEnqueueUnmapMemObject) {
        canaries_before_unmap(call);
    }
}

STAGE void guard_after(struct call *call, const struct function_row *row) {
    if (UNLIKELY(options.kernels == KERNELS_OFF || !call_goes_to_driver(call)))
        return;
    if (call_command(call, row) && call->kernel) {
        call_release_added_waits(call);
        read_only_after_launch(call);
        canaries_after_launch(call);
    } else if (row->kind == FUNCTION_CREATE && call->guard) {
        guard_created(call);
    } else if (call->created && call->created->parent) {
        // A view's release may be what ends its root, whose own handle is dead by then.
        guard_follow_destruction(guard_of(call->created));
    } else if (row->function == FN_clGetMemObjectInfo && call->status == CL_SUCCESS) {
        guard_disguise_query(call);
    }
}

bool guard_has_pages_after(const struct object *memory) {
    const struct guard *guard = guard_of(memory);
    return guard && guard->kind == GUARD_PAGES &&
           memory->memory.root_offset + memory->memory.size == guard->root->memory.size;
}
