#include "device/views.h"

#include "device/own.h"

static void take_channels(struct view *view, const struct image *image) {
    static const struct channel {
        cl_channel_type type;
        enum scalar scalar;
        size_t width;
    } channels[] = {
        {CL_SNORM_INT8, SCALAR_SIGNED, 1},       {CL_SNORM_INT16, SCALAR_SIGNED, 2},
        {CL_UNORM_INT8, SCALAR_UNSIGNED, 1},     {CL_UNORM_INT16, SCALAR_UNSIGNED, 2},
        {CL_SIGNED_INT8, SCALAR_SIGNED, 1},      {CL_SIGNED_INT16, SCALAR_SIGNED, 2},
        {CL_SIGNED_INT32, SCALAR_SIGNED, 4},     {CL_UNSIGNED_INT8, SCALAR_UNSIGNED, 1},
        {CL_UNSIGNED_INT16, SCALAR_UNSIGNED, 2}, {CL_UNSIGNED_INT32, SCALAR_UNSIGNED, 4},
        {CL_HALF_FLOAT, SCALAR_FLOATING, 2},     {CL_FLOAT, SCALAR_FLOATING, 4},
    };
    for (const struct channel *channel = channels; channel < channels + COUNT_OF(channels); channel++) {
        if (channel->type == image->format.image_channel_data_type) {
            view->scalar = channel->scalar;
            view->width = channel->width;
        }
    }
    view->start = 0;
    view->size = image->pixel_size * image->extent[0] * image->extent[1] * image->extent[2];
    view->lanes = image->pixel_size / view->width;
}

static void take_type(struct view *view, const struct data_type *type) {
    const struct member *end = type->members + type->count;
    size_t bits = type->size | sizeof(uint32_t);
    view->type = type;
    view->scalar = type->members->scalar;
    for (const struct member *member = type->members; member < end; member++) {
        bits |= member->offset | member->width * member->count;
        if (member->scalar != type->members->scalar || member->width != type->members->width ||
            member->offset % member->width)
            view->scalar = SCALAR_NONE;
    }
    if (type->size % type->members->width)
        view->scalar = SCALAR_NONE;
    view->width = view->scalar == SCALAR_NONE ? bits & -bits : type->members->width;
    view->lanes = type->size / view->width;
    if (view->lanes > 64 || type->count == MOST_MEMBERS)
        return;
    view->filled_lanes = view->lanes < 64 ? UINT64_MAX << view->lanes : 0;
    for (const struct member *member = type->members; member < end; member++)
        for (size_t at = member->offset; at < member->offset + member->width * member->count; at += view->width)
            view->filled_lanes |= UINT64_C(1) << at / view->width % 64;
}

static void take_as_bytes(struct view *view) {
    *view = (struct view){view->memory, view->start, view->size, NULL, SCALAR_NONE, 1, 1, UINT64_MAX};
}

bool view_of(const struct kernel *kernel, size_t index, struct view *view) {
    const struct argument *argument = &kernel->arguments[index];
    const struct data_type *type = kernel->signature->parameters[index].data_type;
    if (!argument_root(kernel, index) || argument->object->kind == OBJECT_PIPE || argument->object->destroyed)
        return false;
    const struct memory *memory = &argument->object->memory;
    uint64_t skipped = argument->object->kind == OBJECT_SVM ? argument->pointer - memory->range.start : 0;
    *view = (struct view){
        .memory = argument->object, .start = memory->root_offset + skipped, .size = memory->size - skipped};
    take_as_bytes(view);
    if (argument->object->kind == OBJECT_IMAGE)
        take_channels(view, &memory->image);
    else if (type && type->count && type->size && type->members->width)
        take_type(view, type);
    if (view->size % view->width || view->start % view->width)
        take_as_bytes(view);
    return view->size;
}

void view_widen(struct view *view, const struct view *other) {
    uint64_t start = smaller(view->start, other->start),
             end = larger(view->start + view->size, other->start + other->size);
    bool keeps_type = view->type == other->type && (view->start - start) % (view->width * view->lanes) == 0 &&
                      (end - start) % view->width == 0;
    view->memory = view->memory->memory.root;
    view->start = start;
    view->size = end - start;
    if (!keeps_type)
        take_as_bytes(view);
}

struct source view_source(const struct view *view, struct escort *escort) {
    struct object *memory = view->memory;
    if (memory->kind == OBJECT_SVM)
        return (struct source){.shared = (const char *)object_handle(memory) + view->start};
    if (memory->kind != OBJECT_IMAGE)
        return (struct source){.buffer = object_handle(memory), .offset = view->start - memory->memory.root_offset};
    cl_mem copy = own_buffer(memory->context, 0, view->size, NULL);
    escort->has_failed |= !copy;
    ESCORT(escort, clEnqueueCopyImageToBuffer, object_handle(memory), copy, (size_t[3]){0}, memory->memory.image.extent,
           0);
    return (struct source){.buffer = copy, .copy = copy};
}
