// Making and giving up shadow memory.
#include "tools/instrument/shadows.h"

#include "device/quirks.h"
#include "model/memory.h"

struct budget {
    struct attachment attachment;
    uint64_t used;
};

static const struct attachment_kind shadow_kind = {sizeof(struct shadow)}, scratch_kind = {sizeof(struct scratch)},
                                    budget_kind = {sizeof(struct budget)};
// Those that are in a slot.
static struct list owned;

struct shadow *shadow_of(struct object *root) {
    return attachment_for(root, &shadow_kind);
}

struct scratch *scratch_of(struct object *queue) {
    return attachment_for(queue, &scratch_kind);
}

static struct budget *budget_of(struct object *context) {
    return attachment_for(context, &budget_kind);
}

void shadow_created(const struct call *call, const struct function_row *row) {
    struct object *memory = call->created;
    struct object *beneath = call->transfer.count ? call->transfer.regions[0].memory : NULL;
    // It can now be written by another name.
    if (beneath && memory->memory.flags & CL_MEM_USE_HOST_PTR) {
        shadow_of(beneath)->is_followed = false;
        shadow_forget(beneath);
    }
    if ((!creates_buffer(row->function) && row->function != FN_clSVMAlloc) || call_has_memory_extras(call, row) ||
        memory->memory.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_SVM_FINE_GRAIN_BUFFER))
        return;
    shadow_of(memory)->is_followed = true;
    shadow_of(memory)->is_fresh = !(memory->memory.flags & CL_MEM_COPY_HOST_PTR);
}

void shadow_note_writer(struct shadow *shadow, const struct command *command) {
    struct writer writer = {command->signature ? command->signature->name->text : function_rows[command->function].name,
                            command->site};
    size_t same = 0;
    while (same + 1 < REMEMBERED_WRITERS && memcmp(&shadow->writers[same], &writer, sizeof writer) != 0)
        same++;
    memmove(shadow->writers + 1, shadow->writers, same * sizeof writer);
    shadow->writers[0] = writer;
}

// A quarter of each device stays free, for what clsan does not see.
static bool has_room(struct object *context, size_t size) {
    for (size_t i = 0; i < context->held_count; i++)
        if (saturating_add(context->as_context.memory_in_use + budget_of(context)->used, size) >
            context->held[i]->device.global_memory / 4 * 3)
            return false;
    return true;
}

struct shadow_buffer *shadow_buffer_new(struct object *context, size_t size, int fill) {
    if (size > context->as_context.max_allocation || !can_fill_up_to(context, size) || !has_room(context, size))
        return NULL;
    void *contents = fill < 0 ? NULL : pages_map(size);
    if (contents && fill)
        memset(contents, fill, size);
    cl_mem handle =
        contents || fill < 0 ? own_buffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, size, contents) : NULL;
    if (contents)
        pages_unmap(contents, size);
    if (!handle)
        return NULL;
    budget_of(context)->used += size;
    struct shadow_buffer buffer = {.context = object_pin(context), .users = 1, .handle = handle, .size = size};
    return arena_copy(&buffer, sizeof buffer);
}

struct shadow_buffer *shadow_buffer_hold(struct shadow_buffer *buffer) {
    if (buffer)
        buffer->users++;
    return buffer;
}

void shadow_buffer_let_go(struct shadow_buffer *buffer) {
    if (!buffer || --buffer->users)
        return;
    budget_of(buffer->context)->used -= buffer->size;
    own_release_buffer(buffer->context, buffer->handle);
    command_unpin(buffer->cleared_for);
    object_unpin(buffer->context);
    arena_free(buffer);
}

// Accepts NULL.
static void give_up(struct shadow_buffer *buffer) {
    if (!buffer)
        return;
    list_remove(&owned, &buffer->link);
    *buffer->slot = NULL;
    object_unpin(buffer->owner);
    shadow_buffer_let_go(buffer);
}

struct shadow_buffer *shadow_buffer_in(struct shadow_buffer **slot, struct object *owner, size_t size, int fill) {
    if (*slot && (*slot)->size < size)
        give_up(*slot);
    struct shadow_buffer *made = *slot ? NULL : shadow_buffer_new(owner->context, size, fill);
    // Another thread may have been quicker.
    if (made && !*slot && !owner->destroyed) {
        made->owner = object_pin(owner);
        made->slot = slot;
        list_append(&owned, &made->link);
        return shadow_buffer_hold(*slot = made);
    }
    struct shadow_buffer *there = shadow_buffer_hold(*slot && (*slot)->size >= size ? *slot : NULL);
    shadow_buffer_let_go(made);
    return there;
}

bool may_be_unset(struct object *root) {
    if (blind_spots & BLIND_TO_CONTENTS)
        shadow_forget(root);
    return shadow_of(root)->is_fresh || shadow_of(root)->marks;
}

struct shadow_buffer *marks_of(struct object *root) {
    struct shadow *shadow = shadow_of(root);
    if (!shadow->is_followed || blind_spots & BLIND_TO_CONTENTS)
        return NULL;
    bool was_fresh = shadow->is_fresh;
    struct shadow_buffer *marks = shadow_buffer_in(&shadow->marks, root, root->memory.size, was_fresh ? MARK_UNSET : 0);
    bool was_written_meanwhile = was_fresh && !shadow->is_fresh && marks && marks->users == 2;
    shadow->is_fresh = false;
    if (!was_written_meanwhile)
        return marks;
    shadow_forget(root);
    shadow_buffer_let_go(marks);
    return NULL;
}

void shadow_forget(struct object *root) {
    shadow_of(root)->is_fresh = false;
    give_up(shadow_of(root)->marks);
}

void shadows_forget_shared_allocations(const struct object *context) {
    for (struct object *allocation = NULL; (allocation = shared_allocation_next(allocation));) {
        if (allocation->context != context)
            continue;
        shadow_of(allocation)->is_fresh = false;
        // This lets go of the lock, so the walk starts again.
        if (shadow_of(allocation)->marks) {
            shadow_forget(allocation);
            allocation = NULL;
        }
    }
}

void shadows_leave(struct object *object) {
    struct shadow *shadow = attachment_of(object, &shadow_kind);
    struct scratch *scratch = attachment_of(object, &scratch_kind);
    object_pin(object);
    give_up(shadow ? shadow->cells : scratch ? scratch->spill : NULL);
    give_up(shadow ? shadow->marks : scratch ? scratch->handovers : NULL);
    object_unpin(object);
}

void shadows_leave_context(const struct object *context) {
    for (struct link *link = owned.first; link;) {
        if (((struct shadow_buffer *)link)->context != context) {
            link = link->next;
            continue;
        }
        give_up((struct shadow_buffer *)link);
        link = owned.first;
    }
}

void shadows_make_room(struct object *context, size_t size) {
    if (!has_room(context, size))
        shadows_leave_context(context);
}

void shadows_after_fork(void) {
    for (struct link *link; (link = owned.first); list_remove(&owned, link))
        *((struct shadow_buffer *)link)->slot = NULL;
}

// A CPU fills a pattern at a time, and NVIDIA takes a pass for each word of one.
bool zero_ahead(struct call *call, const struct shadow_buffer *buffer, size_t offset, size_t size) {
    static const char zeros[sizeof(cl_uint)];
    size_t bits = offset | size | sizeof zeros;
    return ENQUEUE_AHEAD(call, clEnqueueFillBuffer, buffer->handle, zeros, bits & -bits, offset, size);
}
