// Makes guarded buffers in place of plain ones, and hides the difference.
#include "tools/guard/internal.h"

#include "base/arena.h"
#include "base/stacks.h"
#include "call/answer.h"
#include "device/traits.h"
#include "host/heap.h"
#include "record/trace_file.h"

inline struct guard *new_guard(enum guard_kind kind) {
    struct guard *guard = arena_allocate(sizeof *guard);
    guard->kind = kind;
    return guard;
}

inline void copy_unlocked(void *to, const void *from, size_t size) {
    unsigned depth = size > 4 * KIB ? lock_suspend() : 0;
    memcpy(to, from, size);
    if (depth)
        lock_resume(depth);
}

static STAGE struct guard *put_between_pages(struct call *call, const struct function_row *row, cl_mem_flags flags,
                                             size_t size, const void *contents, size_t alignment) {
    struct block *block = block_take(size);
    if (!block)
        return NULL;
    struct guard *guard = new_guard(GUARD_PAGES);
    // The end is what kernels mostly run past, so that is put against the guard page.
    guard->block = block;
    guard->data = (uint8_t *)block->end - align_up(size, alignment);
    guard->front = (uintptr_t)guard->data - block->start;
    guard->tail = align_up(size, alignment) - size;
    if (guard->front)
        memset(guard->data - guard->front, CANARY, guard->front);
    if (guard->tail)
        memset(guard->data + size, CANARY, guard->tail);
    if (contents)
        copy_unlocked(guard->data, contents, size);
    if (!flags)
        flags = flags_shown_for_none(call->objects[0]);
    call_alter(call, ROW_PARAMETER(row, "flags"), (flags & ~MEM_HOST_POINTER_FLAGS) | CL_MEM_USE_HOST_PTR);
    call_alter(call, ROW_PARAMETER(row, "host_ptr"), (uintptr_t)guard->data);
    return guard;
}

// The bytes that malloc gave beyond what was asked for belong to nobody else.
static OUT_OF_LINE struct guard *use_heap_slack(uint8_t *data, size_t size) {
    struct heap_block block;
    if (heap_allocator != ALLOCATOR_GLIBC || heap_has_unseen_users || !heap_find((uintptr_t)data, &block) ||
        block.freed || block.start + block.size != (uintptr_t)data + size)
        return NULL;
    size_t slack = smaller(heap_usable_size((void *)block.start) - block.size, PADDING);
    if (!slack)
        return NULL;
    struct guard *guard = new_guard(GUARD_HEAP_SLACK);
    guard->data = data;
    guard->tail = slack;
    return guard;
}

static STAGE bool is_plain_request(const struct call *call, const struct function_row *row, cl_mem_flags flags,
                                   size_t size, const void *host_pointer) {
    bool takes_pointer = flags & MEM_TAKES_HOST_POINTER;
    return !call->reported && size && !call_has_memory_extras(call, row) && takes_pointer == !!host_pointer &&
           !(flags & CL_MEM_USE_HOST_PTR && flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR));
}

STAGE struct guard *guard_for_creation(struct call *call, const struct function_row *row) {
    struct object *context = call->objects[0];
    if ((!creates_buffer(row->function) && row->function != FN_clSVMAlloc) || !context || !context->held_count)
        return NULL;
    cl_mem_flags flags = ROW_WORD(call, row, "flags");
    size_t size = ROW_WORD(call, row, "size"), alignment = alignment_in_place(context);
    void *host_pointer = ROW_POINTER(call, row, "host_ptr");
    bool takes_pages = alignment && creates_buffer(row->function);
    if (!is_plain_request(call, row, flags, size, host_pointer) || (!takes_pages && flags & CL_MEM_READ_ONLY))
        return NULL;
    if (flags & CL_MEM_USE_HOST_PTR)
        return takes_pages ? use_heap_slack(host_pointer, size) : NULL;
    struct guard *guard = takes_pages ? put_between_pages(call, row, flags, size, host_pointer, alignment)
                                      : add_padding(call, size, host_pointer);
    if (!guard)
        trace_count(COUNT_UNGUARDED_BUFFERS);
    else if (row->function == FN_clSVMAlloc && (alignment || flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        guard->kind = GUARD_SHARED_PADDING;
    return guard;
}

static inline void drop_staging(struct guard *guard) {
    if (UNLIKELY(guard->staging))
        pages_unmap(guard->staging, guard->staging_size);
    guard->staging = NULL;
}

void guard_created(struct guard *guard, struct object *root) {
    drop_staging(guard);
    attach(root, &guard_attachment, &guard->attachment);
    guard->root = object_pin(root);
    if (guard->kind == GUARD_SHARED_PADDING)
        guard->data = (uint8_t *)root->memory.range.start;
    if (guard->kind == GUARD_PAGES)
        guard->block->guard = guard;
    else if (guard->data)
        memset(guard->data + root->memory.size, CANARY, guard->tail);
}

void guard_discard(struct guard *guard) {
    drop_staging(guard);
    if (guard->suspect_count)
        suspects_forget(guard, UINT64_MAX);
    if (UNLIKELY(guard->is_breached))
        block_close_guards(guard->block);
    if (guard->block)
        block_give_back(guard->block);
    else if (guard->account)
        padding_refund(guard);
    if (guard->root)
        detach(guard->root, &guard->attachment);
    command_unpin(guard->work.arming);
    object_unpin(guard->root);
    arena_free(guard);
}

void guard_end_in_place(struct guard *guard) {
    if (guard->suspect_count && (guard->kind == GUARD_PAGES || suspects_are_awaited(guard)))
        canaries_check(guard);
    guard_discard(guard);
}

static void end_after_destruction(void *guard) {
    guard_end_in_place(guard);
}

static void CL_CALLBACK on_destruction(cl_mem buffer, void *guard) {
    (void)buffer;
    lock();
    with_ample_stack(end_after_destruction, guard);
    unlock();
}

OUT_OF_LINE void guard_follow_destruction(struct guard *guard) {
    if (guard && guard->kind == GUARD_PAGES && !guard->is_followed) {
        guard->is_followed = true;
        DRIVER(clSetMemObjectDestructorCallback, object_handle(guard->root), on_destruction, guard);
    }
}

bool guard_pages_end_at_once(struct guard *guard) {
    const struct object *context = guard->root->context;
    if (!blind_spots && !context->as_context.has_failed_commands && !context_has_pending(context) &&
        !other_thread_is_enqueueing())
        return !guard->is_followed;
    guard_follow_destruction(guard);
    return false;
}

void guard_disguise_query(struct call *call) {
    const struct guard *guard = guard_of(call->objects[0]);
    struct query query = call_query(call);
    if (!guard || !query.value)
        return;
    const struct memory *root = &guard->root->memory;
    cl_mem_flags *flags = query.value;
    if (guard->kind == GUARD_DEVICE_PADDING && query.name == CL_MEM_SIZE &&
        *(size_t *)query.value == root->size + guard->tail)
        *(size_t *)query.value = root->size;
    else if (guard->kind == GUARD_PAGES && query.name == CL_MEM_HOST_PTR)
        *(void **)query.value = NULL;
    else if (guard->kind == GUARD_PAGES && query.name == CL_MEM_FLAGS && *flags & CL_MEM_USE_HOST_PTR)
        *flags = (*flags & ~CL_MEM_USE_HOST_PTR) | (root->flags & MEM_HOST_POINTER_FLAGS);
}
