// Makes guarded buffers in place of plain ones, and hides the difference.
#include "tools/guard/internal.h"

#include "base/arena.h"
#include "base/lock.h"
#include "call/answer.h"
#include "host/heap.h"
#include "record/trace_file.h"

static bool takes_image(const struct object *context, cl_mem buffer) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1, .buffer = buffer};
    cl_mem image = DRIVER(clCreateImage, object_handle(context), 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
                          &shape, NULL, NULL);
    if (image)
        DRIVER(clReleaseMemObject, image);
    return image;
}

// rusticl makes images over plain buffers only.
static bool loses_images(const struct object *context, cl_mem in_place, size_t size) {
    cl_mem plain =
        takes_image(context, in_place) ? NULL : DRIVER(clCreateBuffer, object_handle(context), 0, size, NULL, NULL);
    bool loses = plain && takes_image(context, plain);
    if (plain)
        DRIVER(clReleaseMemObject, plain);
    return loses;
}

// Fills a CL_MEM_USE_HOST_PTR buffer, and sees whether that shows in the host's memory without a map.
static bool works_in_place(struct object *context) {
    struct block *block = block_take(1);
    cl_command_queue queue =
        block ? DRIVER(clCreateCommandQueue, object_handle(context), object_handle(context->held[0]), 0, NULL) : NULL;
    size_t size = context->held[0]->device.base_alignment;
    // The block is never given back, since there is no telling when the driver lets go of it.
    volatile uint8_t *bytes = queue ? memset((void *)(block->end - size), 0, size) : NULL;
    cl_mem buffer =
        bytes ? DRIVER(clCreateBuffer, object_handle(context), CL_MEM_USE_HOST_PTR, size, (void *)bytes, NULL) : NULL;
    bool shows = buffer && DRIVER(clEnqueueFillBuffer, queue, buffer, "\1", 1, 0, size, 0, NULL, NULL) == CL_SUCCESS &&
                 DRIVER(clFinish, queue) == CL_SUCCESS && *bytes && !loses_images(context, buffer, size);
    if (buffer)
        DRIVER(clReleaseMemObject, buffer);
    if (queue)
        DRIVER(clReleaseCommandQueue, queue);
    return shows;
}

// Some drivers answer that a buffer made with no flags at all is CL_MEM_READ_WRITE.
static cl_mem_flags flags_shown_for_none(const struct object *context) {
    cl_mem_flags flags = 0;
    cl_mem buffer = DRIVER(clCreateBuffer, object_handle(context), 0, 1, NULL, NULL);
    if (buffer) {
        DRIVER_ASK(clGetMemObjectInfo, &flags, buffer, CL_MEM_FLAGS);
        DRIVER(clReleaseMemObject, buffer);
    }
    return flags;
}

// The alignment that guarded buffers need in this context, or 0 if its devices have memory of their own.
static COLD size_t find_alignment_in_place(struct object *context) {
    size_t alignment = 0;
    for (size_t i = 0; i < context->held_count; i++) {
        const struct device *device = &context->held[i]->device;
        if ((device->type & ~CL_DEVICE_TYPE_DEFAULT) != CL_DEVICE_TYPE_CPU || device->base_alignment > 4 * KIB ||
            device->base_alignment & (device->base_alignment - 1))
            return 0;
        alignment = larger(alignment, device->base_alignment);
    }
    signed char *known = alignment ? &context->held[0]->device.works_in_place : NULL;
    if (known && !*known) {
        context->held[0]->device.flags_for_none = flags_shown_for_none(context);
        *known = is_on_pocl(context) || works_in_place(context) ? 1 : -1;
    }
    return known && *known > 0 ? alignment : 0;
}

static size_t alignment_in_place(struct object *context) {
    struct context *own = &context->as_context;
    if (UNLIKELY(!own->knows_alignment)) {
        own->alignment_in_place = find_alignment_in_place(context);
        own->knows_alignment = true;
    }
    return own->alignment_in_place;
}

inline struct guard *new_guard(struct call *call, enum guard_kind kind) {
    call->guard = arena_allocate(sizeof *call->guard);
    call->guard->kind = kind;
    return call->guard;
}

inline void copy_unlocked(void *to, const void *from, size_t size) {
    unsigned depth = size > 4 * KIB ? lock_suspend() : 0;
    memcpy(to, from, size);
    if (depth)
        lock_resume(depth);
}

static STAGE bool put_between_pages(struct call *call, const struct function_row *row, cl_mem_flags flags, size_t size,
                                    const void *contents, size_t alignment) {
    struct block *block = block_take(size);
    if (!block)
        return false;
    struct guard *guard = new_guard(call, GUARD_PAGES);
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
        flags = call->objects[0]->held[0]->device.flags_for_none;
    call->forwarded.words[ROW_PARAMETER(row, "flags")] = (flags & ~MEM_HOST_POINTER_FLAGS) | CL_MEM_USE_HOST_PTR;
    call->forwarded.words[ROW_PARAMETER(row, "host_ptr")] = (uintptr_t)guard->data;
    return true;
}

// The bytes that malloc gave beyond what was asked for belong to nobody else.
static OUT_OF_LINE void use_heap_slack(struct call *call, uint8_t *data, size_t size) {
    struct heap_block block;
    if (heap_allocator != ALLOCATOR_GLIBC || heap_has_unseen_users || !heap_find((uintptr_t)data, &block) ||
        block.freed || block.start + block.size != (uintptr_t)data + size)
        return;
    size_t slack = smaller(heap_usable_size((void *)block.start) - block.size, PADDING);
    if (!slack)
        return;
    struct guard *guard = new_guard(call, GUARD_HEAP_SLACK);
    guard->data = data;
    memset(data + size, CANARY, guard->tail = slack);
}

static STAGE bool is_plain_request(const struct call *call, const struct function_row *row, cl_mem_flags flags,
                                   size_t size, const void *host_pointer) {
    const uint64_t *properties = ROW_POINTER(call, row, "properties");
    bool takes_pointer = flags & MEM_TAKES_HOST_POINTER;
    return !call->reported && size && !(properties && *properties) && !unnamed_flags(NAMES_MEM_FLAGS, flags) &&
           takes_pointer == !!host_pointer &&
           !(flags & CL_MEM_USE_HOST_PTR && flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR));
}

STAGE void guard_creation(struct call *call, const struct function_row *row) {
    struct object *context = call->objects[0];
    if ((!creates_buffer(row->function) && row->function != FN_clSVMAlloc) || !context || !context->held_count)
        return;
    cl_mem_flags flags = ROW_WORD(call, row, "flags");
    size_t size = ROW_WORD(call, row, "size"),
           alignment = creates_buffer(row->function) ? alignment_in_place(context) : 0;
    void *host_pointer = ROW_POINTER(call, row, "host_ptr");
    if (!is_plain_request(call, row, flags, size, host_pointer))
        return;
    if (flags & CL_MEM_USE_HOST_PTR) {
        if (alignment)
            use_heap_slack(call, host_pointer, size);
    } else if (alignment ? !put_between_pages(call, row, flags, size, host_pointer, alignment)
                         : !(flags & CL_MEM_READ_ONLY) && !add_padding(call, size, host_pointer)) {
        trace_count(COUNT_UNGUARDED_BUFFERS);
    }
}

static inline void drop_staging(struct guard *guard) {
    if (UNLIKELY(guard->staging))
        pages_unmap(guard->staging, guard->staging_size);
    guard->staging = NULL;
}

bool guard_retry_plain(struct call *call) {
    if (!call->guard)
        return false;
    drop_staging(call->guard);
    guard_discard(call->guard);
    call->guard = NULL;
    call->status = CL_SUCCESS;
    for (int i = 0; i < call->row->parameter_count; i++)
        if (!call->row->roles.status_out || i != call->row->roles.status_out)
            call->forwarded.words[i] = call->args.words[i];
    trace_count(COUNT_UNGUARDED_BUFFERS);
    return true;
}

void guard_discard(struct guard *guard) {
    if (guard->suspect_count)
        canaries_forget(guard);
    if (UNLIKELY(guard->is_breached))
        block_close_guards(guard->block);
    if (guard->block)
        block_give_back(guard->block);
    else if (guard->device)
        guard->device->padding_cost -= guard->padding_cost;
    if (guard->root)
        guard->root->memory.guard = NULL;
    command_unpin(guard->arming);
    object_unpin(guard->root);
    arena_free(guard);
}

static void give_pages_back(struct guard *guard) {
    if (guard->suspect_count)
        canaries_last_check(guard);
    guard_discard(guard);
}

static void CL_CALLBACK on_destruction(cl_mem buffer, void *guard) {
    (void)buffer;
    lock();
    give_pages_back(guard);
    unlock();
}

void guard_created(struct call *call) {
    struct guard *guard = call->guard;
    drop_staging(guard);
    guard->root = object_pin(call->created);
    guard->root->memory.guard = guard;
    if (guard->kind == GUARD_PAGES)
        guard->block->guard = guard;
}

OUT_OF_LINE void guard_follow_destruction(struct guard *guard) {
    if (guard && guard->kind == GUARD_PAGES && !guard->is_followed) {
        guard->is_followed = true;
        DRIVER(clSetMemObjectDestructorCallback, object_handle(guard->root), on_destruction, guard);
    }
}

void guard_end_pages(struct guard *guard) {
    const struct object *context = guard->root->context;
    if (blind_spots || context->as_context.has_failed_commands || context_has_pending(context) ||
        other_thread_is_enqueueing())
        guard_follow_destruction(guard);
    else if (!guard->is_followed)
        give_pages_back(guard);
}

void guard_disguise_query(struct call *call) {
    const struct guard *guard = guard_of(call->objects[0]);
    struct query query = call_query(call);
    if (!guard || !query.value)
        return;
    const struct memory *root = &guard->root->memory;
    cl_mem_flags *flags = query.value;
    if (guard->kind == GUARD_PADDING && query.name == CL_MEM_SIZE && *(size_t *)query.value == root->size + guard->tail)
        *(size_t *)query.value = root->size;
    else if (guard->kind == GUARD_PAGES && query.name == CL_MEM_HOST_PTR)
        *(void **)query.value = NULL;
    else if (guard->kind == GUARD_PAGES && query.name == CL_MEM_FLAGS && *flags & CL_MEM_USE_HOST_PTR)
        *flags = (*flags & ~CL_MEM_USE_HOST_PTR) | (root->flags & MEM_HOST_POINTER_FLAGS);
}
