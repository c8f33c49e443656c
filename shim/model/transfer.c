#include "model/transfer.h"

#include "model/calls.h"
#include "model/images.h"
#include "model/memory.h"

struct builder {
    const struct call *call;
    struct transfer *transfer;
};

// A block of rows, in bytes. A pitch of 0 means tightly packed.
struct block {
    const size_t *origin;
    uint64_t row_bytes, rows, slices, row_pitch, slice_pitch;
};

// The parameter is a memory object or a pointer, which may point into a shared allocation.
static struct region *add_region(struct builder *to, int parameter, bool writes, struct block block, uint64_t offset) {
    const struct parameter *row = &to->call->row->parameters[parameter];
    struct region region = {.memory = to->call->objects[parameter],
                            .name = row->name,
                            .writes = writes,
                            .offset = offset,
                            .row_bytes = block.row_bytes,
                            .rows = block.rows,
                            .slices = block.slices};
    region.row_pitch = block.row_pitch ? block.row_pitch : block.row_bytes;
    region.slice_pitch = block.slice_pitch ? block.slice_pitch : saturating_multiply(region.row_pitch, block.rows);
    if (!block.row_bytes || !block.rows || !block.slices || region.row_pitch < block.row_bytes)
        return NULL;
    if (block.origin)
        region.offset = saturating_add(saturating_add(saturating_multiply(block.origin[2], region.slice_pitch),
                                                      saturating_multiply(block.origin[1], region.row_pitch)),
                                       block.origin[0]);
    if (row->role == ROLE_HANDLE ? !region.memory : !(region.base = to->call->args.words[parameter]))
        return NULL;
    if (region.base && (region.memory = shared_allocation_at(region.base)))
        region.offset = saturating_add(region.offset, region.base - region.memory->memory.range.start);
    to->transfer->bytes = saturating_multiply(saturating_multiply(block.row_bytes, block.rows), block.slices);
    to->transfer->regions[to->transfer->count] = region;
    return &to->transfer->regions[to->transfer->count++];
}

static void add_run(struct builder *to, int parameter, bool writes, uint64_t offset, uint64_t size) {
    add_region(to, parameter, writes, (struct block){.row_bytes = size, .rows = 1, .slices = 1}, offset);
}

static void add_rectangle(struct builder *to, int parameter, bool writes, const size_t *origin, const size_t *size,
                          size_t row_pitch, size_t slice_pitch) {
    if (origin && size)
        add_region(to, parameter, writes, (struct block){origin, size[0], size[1], size[2], row_pitch, slice_pitch}, 0);
}

// Returns the same pixels as a tightly packed block.
static struct block add_pixels(struct builder *to, int parameter, bool writes, const size_t *origin,
                               const size_t *size) {
    const struct object *object = to->call->objects[parameter];
    if (!object || object->kind != OBJECT_IMAGE || !origin || !size)
        return (struct block){0};
    const struct image *image = &object->memory.image;
    struct block packed = {NULL, saturating_multiply(size[0], image->pixel_size), size[1], size[2], 0, 0};
    struct block placed = packed;
    const size_t origin_in_bytes[3] = {origin[0] * image->pixel_size, origin[1], origin[2]};
    placed.origin = origin_in_bytes;
    placed.row_pitch = larger(image->extent[0] * image->pixel_size, packed.row_bytes);
    placed.slice_pitch = placed.row_pitch * image->extent[1];
    struct region *region = add_region(to, parameter, writes, placed, 0);
    if (region) {
        region->origin = origin;
        region->pixels = size;
    }
    return packed;
}

static uint64_t packed_size(struct block block) {
    return saturating_multiply(saturating_multiply(block.row_bytes, block.rows), block.slices);
}

static STAGE void describe_creation(struct builder *to, const struct function_row *row) {
    const struct call *call = to->call;
    cl_mem_flags flags = ROW_WORD(call, row, "flags");
    // With Qualcomm's flag, host_ptr points to a description of the memory.
    if (!(flags & MEM_TAKES_HOST_POINTER) || flags & CL_MEM_EXT_HOST_PTR_QCOM)
        return;
    int host_pointer = ROW_PARAMETER(row, "host_ptr");
    if (!creates_image(row->function))
        return add_run(to, host_pointer, false, 0, ROW_WORD(call, row, "size"));
    const cl_image_format *format;
    cl_image_desc description = image_requested(call, &format);
    struct image image = image_shape(&description, format ? image_pixel_size(format) : 0);
    struct block block = {NULL,
                          saturating_multiply(image.extent[0], image.pixel_size),
                          image.extent[1],
                          image.extent[2],
                          description.image_row_pitch,
                          description.image_slice_pitch};
    add_region(to, host_pointer, false, block, 0);
}

static STAGE void describe_buffers(struct builder *to, enum function function) {
    const union arguments *all = &to->call->args;
    switch (function) {
    case FN_clEnqueueReadBuffer:
    case FN_clEnqueueWriteBuffer: {
        const __auto_type args = &all->clEnqueueReadBuffer;
        bool to_host = function == FN_clEnqueueReadBuffer;
        add_run(to, PARAMETER_INDEX(clEnqueueReadBuffer, buffer), !to_host, args->offset, args->size);
        return add_run(to, PARAMETER_INDEX(clEnqueueReadBuffer, ptr), to_host, 0, args->size);
    }
    case FN_clEnqueueReadBufferRect:
    case FN_clEnqueueWriteBufferRect: {
        const __auto_type args = &all->clEnqueueReadBufferRect;
        bool to_host = function == FN_clEnqueueReadBufferRect;
        add_rectangle(to, PARAMETER_INDEX(clEnqueueReadBufferRect, buffer), !to_host, args->buffer_origin, args->region,
                      args->buffer_row_pitch, args->buffer_slice_pitch);
        return add_rectangle(to, PARAMETER_INDEX(clEnqueueReadBufferRect, ptr), to_host, args->host_origin,
                             args->region, args->host_row_pitch, args->host_slice_pitch);
    }
    case FN_clEnqueueFillBuffer:
        return add_run(to, PARAMETER_INDEX(clEnqueueFillBuffer, buffer), true, all->clEnqueueFillBuffer.offset,
                       all->clEnqueueFillBuffer.size);
    case FN_clEnqueueCopyBuffer: {
        const __auto_type args = &all->clEnqueueCopyBuffer;
        add_run(to, PARAMETER_INDEX(clEnqueueCopyBuffer, src), false, args->src_offset, args->size);
        return add_run(to, PARAMETER_INDEX(clEnqueueCopyBuffer, dst), true, args->dst_offset, args->size);
    }
    case FN_clEnqueueCopyBufferRect: {
        const __auto_type args = &all->clEnqueueCopyBufferRect;
        add_rectangle(to, PARAMETER_INDEX(clEnqueueCopyBufferRect, src), false, args->src_origin, args->region,
                      args->src_row_pitch, args->src_slice_pitch);
        return add_rectangle(to, PARAMETER_INDEX(clEnqueueCopyBufferRect, dst), true, args->dst_origin, args->region,
                             args->dst_row_pitch, args->dst_slice_pitch);
    }
    case FN_clEnqueueMapBuffer: {
        const __auto_type args = &all->clEnqueueMapBuffer;
        return add_run(to, PARAMETER_INDEX(clEnqueueMapBuffer, buffer), args->flags != CL_MAP_READ, args->offset,
                       args->size);
    }
    case FN_clEnqueueSVMMemcpy:
    case FN_clEnqueueMemcpyINTEL:
        add_run(to, PARAMETER_INDEX(clEnqueueSVMMemcpy, src), false, 0, all->clEnqueueSVMMemcpy.size);
        return add_run(to, PARAMETER_INDEX(clEnqueueSVMMemcpy, dst), true, 0, all->clEnqueueSVMMemcpy.size);
    case FN_clEnqueueSVMMemFill:
    case FN_clEnqueueMemFillINTEL:
    case FN_clEnqueueMemsetINTEL:
        return add_run(to, PARAMETER_INDEX(clEnqueueSVMMemFill, pointer), true, 0, CALL_WORD(to->call, "size"));
    case FN_clEnqueueSVMMap:
        return add_run(to, PARAMETER_INDEX(clEnqueueSVMMap, pointer), all->clEnqueueSVMMap.flags != CL_MAP_READ, 0,
                       all->clEnqueueSVMMap.size);
    default:
        return;
    }
}

static STAGE void describe_images(struct builder *to, enum function function) {
    const union arguments *all = &to->call->args;
    switch (function) {
    case FN_clEnqueueReadImage:
    case FN_clEnqueueWriteImage: {
        const __auto_type args = &all->clEnqueueReadImage;
        bool to_host = function == FN_clEnqueueReadImage;
        struct block host =
            add_pixels(to, PARAMETER_INDEX(clEnqueueReadImage, image), !to_host, args->origin, args->region);
        host.row_pitch = args->row_pitch;
        host.slice_pitch = args->slice_pitch;
        add_region(to, PARAMETER_INDEX(clEnqueueReadImage, ptr), to_host, host, 0);
        return;
    }
    case FN_clEnqueueFillImage:
        add_pixels(to, PARAMETER_INDEX(clEnqueueFillImage, image), true, all->clEnqueueFillImage.origin,
                   all->clEnqueueFillImage.region);
        return;
    case FN_clEnqueueCopyImage: {
        const __auto_type args = &all->clEnqueueCopyImage;
        add_pixels(to, PARAMETER_INDEX(clEnqueueCopyImage, src), false, args->src_origin, args->region);
        add_pixels(to, PARAMETER_INDEX(clEnqueueCopyImage, dst), true, args->dst_origin, args->region);
        return;
    }
    case FN_clEnqueueCopyImageToBuffer: {
        const __auto_type args = &all->clEnqueueCopyImageToBuffer;
        struct block pixels =
            add_pixels(to, PARAMETER_INDEX(clEnqueueCopyImageToBuffer, src), false, args->src_origin, args->region);
        return add_run(to, PARAMETER_INDEX(clEnqueueCopyImageToBuffer, dst), true, args->dst_offset,
                       packed_size(pixels));
    }
    case FN_clEnqueueCopyBufferToImage: {
        const __auto_type args = &all->clEnqueueCopyBufferToImage;
        struct block pixels =
            add_pixels(to, PARAMETER_INDEX(clEnqueueCopyBufferToImage, dst), true, args->dst_origin, args->region);
        return add_run(to, PARAMETER_INDEX(clEnqueueCopyBufferToImage, src), false, args->src_offset,
                       packed_size(pixels));
    }
    case FN_clEnqueueMapImage: {
        const __auto_type args = &all->clEnqueueMapImage;
        add_pixels(to, PARAMETER_INDEX(clEnqueueMapImage, image), args->flags != CL_MAP_READ, args->origin,
                   args->region);
        return;
    }
    default:
        return;
    }
}

// Such a device rejects the command without looking at its pointers.
static STAGE bool needs_missing_svm(const struct call *call, enum function function) {
    return (function == FN_clEnqueueSVMMemcpy || function == FN_clEnqueueSVMMemFill ||
            function == FN_clEnqueueSVMMap) &&
           call->queue && call->queue->queue.device && !call->queue->queue.device->device.svm;
}

STAGE void transfer_describe(struct call *call, const struct function_row *row) {
    if (needs_missing_svm(call, row->function))
        return;
    struct builder to = {call, &call->transfer};
    if (row->kind == FUNCTION_ENQUEUE) {
        describe_buffers(&to, row->function);
        describe_images(&to, row->function);
    } else if (creates_buffer(row->function) || creates_image(row->function)) {
        describe_creation(&to, row);
    }
}
