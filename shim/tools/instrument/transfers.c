// Keeps the marks in step with writes, fills, copies and maps.
#include "tools/instrument/shadows.h"

static size_t start_in_root(const struct region *region) {
    return region->memory->memory.root_offset + region->offset;
}

static bool is_solid(const struct region *region) {
    return region_solid_bytes(region) == region_span(region);
}

// Both regions have the same shape. `from` starts at `from_start` in its marks.
static bool copy_ahead(struct call *call, const struct shadow_buffer *source, const struct region *from,
                       size_t from_start, const struct shadow_buffer *marks, const struct region *to) {
    if (is_solid(from) && is_solid(to))
        return ENQUEUE_AHEAD(call, clEnqueueCopyBuffer, source->handle, marks->handle, from_start, start_in_root(to),
                             region_span(to));
    const size_t from_origin[3] = {from_start}, to_origin[3] = {start_in_root(to)},
                 shape[] = {to->row_bytes, to->rows, to->slices};
    return ENQUEUE_AHEAD(call, clEnqueueCopyBufferRect, source->handle, marks->handle, from_origin, to_origin, shape,
                         from->row_pitch, from->slice_pitch, to->row_pitch, to->slice_pitch);
}

static bool set_ahead(struct call *call, const struct shadow_buffer *marks, const struct region *to) {
    if (is_solid(to))
        return zero_ahead(call, marks, start_in_root(to), region_span(to));
    struct region packed = *to;
    packed.row_pitch = to->row_bytes;
    packed.slice_pitch = to->row_bytes * to->rows;
    struct shadow_buffer *zeros = shadow_buffer_new(marks->context, region_span(&packed), 0);
    bool is_enqueued = zeros && copy_ahead(call, zeros, &packed, 0, marks, to);
    shadow_buffer_let_go(zeros);
    return is_enqueued;
}

// An image has coordinates of its own, and no marks.
static bool has_bytes(const struct region *region) {
    return region && region->memory && region->memory->kind != OBJECT_IMAGE &&
           saturating_add(start_in_root(region), region_span(region)) <= region->memory->memory.root->memory.size;
}

static void mirror_write(struct call *call, const struct region *to, const struct region *from) {
    struct object *root = object_pin(to->memory->memory.root);
    struct shadow *shadow = shadow_of(root);
    bool brings_unset = has_bytes(from) && may_be_unset(from->memory->memory.root);
    bool sets_all = !brings_unset && region_solid_bytes(to) == root->memory.size;
    shadow_note_writer(shadow, call->command);
    // Marks that exist are kept, since a launch that is still to run may have them.
    if (!has_bytes(to) || (sets_all && !shadow->marks)) {
        shadow_forget(root);
    } else if (brings_unset || may_be_unset(root)) {
        struct shadow_buffer *marks = marks_of(root),
                             *source = marks && brings_unset ? marks_of(from->memory->memory.root) : NULL;
        if (marks &&
            !(source ? copy_ahead(call, source, from, start_in_root(from), marks, to) : set_ahead(call, marks, to)))
            shadow_forget(root);
        shadow_buffer_let_go(source);
        shadow_buffer_let_go(marks);
    }
    object_unpin(root);
}

void mirror_transfer(struct call *call) {
    const struct region *regions = call->transfer.regions;
    // What these do to memory cannot be followed.
    if (call->function == FN_clEnqueueNativeKernel || call->function == FN_clEnqueueCommandBufferKHR)
        blind_spots |= BLIND_TO_CONTENTS;
    for (size_t i = 0; i < call->transfer.count; i++) {
        const struct region *other = call->transfer.count == 2 ? &regions[!i] : NULL;
        if (regions[i].memory && regions[i].writes)
            mirror_write(call, &regions[i], other);
        else if (has_bytes(&regions[i]) && (!other || !other->memory))
            check_host_read(call, &regions[i]);
    }
}
