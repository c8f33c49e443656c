// Conditions on creating memory objects, and on the commands that use them.
#include "checks/reasons.h"

#include "model/images.h"
#include "model/memory.h"

static struct value_name flags_name(cl_mem_flags flags) {
    return value_name(NAMES_MEM_FLAGS, flags);
}

static bool reason_in_flags(struct text *why, const struct call *call, cl_mem_flags flags) {
    static const cl_mem_flags exclusive[] = {MEM_ACCESS_FLAGS, MEM_HOST_ACCESS_FLAGS, MEM_TAKES_HOST_POINTER,
                                             CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR};
    for (size_t i = 0; i < COUNT_OF(exclusive); i++)
        BECAUSE(__builtin_popcountl(flags & exclusive[i]) > 1, "the flags %s exclude each other",
                flags_name(flags & exclusive[i]).text);
    if (CALL_PARAMETER(call, "host_ptr") == NO_PARAMETER)
        return false;
    BECAUSE(flags & MEM_TAKES_HOST_POINTER && !CALL_WORD(call, "host_ptr"), "%s needs a host_ptr, which is NULL",
            flags_name(flags & MEM_TAKES_HOST_POINTER).text);
    BECAUSE(!(flags & MEM_TAKES_HOST_POINTER) && CALL_WORD(call, "host_ptr"),
            "a host_ptr is given without CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR");
    return false;
}

static bool reason_in_view(struct text *why, const struct object *parent, cl_mem_flags flags) {
    cl_mem_flags inherited = parent->memory.flags;
    BECAUSE(flags & MEM_HOST_POINTER_FLAGS, "%s is inherited and must not be given",
            flags_name(flags & MEM_HOST_POINTER_FLAGS).text);
    bool widens_access = inherited & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) && flags & MEM_ACCESS_FLAGS & ~inherited;
    bool widens_host_access =
        inherited & MEM_HOST_ACCESS_FLAGS && flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY) & ~inherited;
    BECAUSE(widens_access || widens_host_access, "%s allows what %s, being %s, does not", flags_name(flags).text,
            object_name(parent).text, flags_name(inherited).text);
    return false;
}

static bool reason_in_sub_buffer(struct text *why, const struct call *call) {
    const __auto_type args = &call->args.clCreateSubBuffer;
    const struct object *parent = call->objects[0];
    const cl_buffer_region *region = args->region;
    if (!parent || !region)
        return false;
    BECAUSE(parent->parent, "%s is a sub-buffer itself", object_name(parent).text);
    BECAUSE(args->create_type != CL_BUFFER_CREATE_TYPE_REGION, "the type must be CL_BUFFER_CREATE_TYPE_REGION");
    BECAUSE(!region->size, "the region's size is 0");
    if (call->status == CL_MISALIGNED_SUB_BUFFER_OFFSET && parent->context && parent->context->held_count)
        BECAUSE(true, "the offset %zu is not a multiple of the device's alignment of %zu bytes", region->origin,
                parent->context->held[0]->device.base_alignment);
    return reason_in_view(why, parent, args->flags);
}

static bool reason_in_image_size(struct text *why, const struct object *context, const cl_image_desc *description,
                                 const struct image *image) {
    cl_device_info limits[3] = {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT,
                                CL_DEVICE_IMAGE_MAX_ARRAY_SIZE};
    if (description->image_type == CL_MEM_OBJECT_IMAGE3D)
        memcpy(
            limits,
            (cl_device_info[]){CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH},
            sizeof limits);
    else if (description->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        limits[0] = CL_DEVICE_IMAGE_MAX_BUFFER_SIZE;
    else if (description->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        limits[1] = CL_DEVICE_IMAGE_MAX_ARRAY_SIZE;
    for (size_t i = 0; i < 3 && context && context->held_count; i++) {
        size_t limit = SIZE_MAX;
        DRIVER_ASK(clGetDeviceInfo, &limit, object_handle(context->held[0]), limits[i]);
        BECAUSE(!image->extent[i], "the size %s has a side of 0", sizes_text(image->extent, 3).text);
        BECAUSE(image->extent[i] > limit, "the size is %s, and %s is %zu", sizes_text(image->extent, 3).text,
                value_name(NAMES_CONSTANT, limits[i]).text, limit);
    }
    return false;
}

static bool reason_in_image(struct text *why, const struct call *call) {
    const cl_image_format *format;
    cl_image_desc description = image_requested(call, &format);
    if (!format)
        return false;
    struct image image = image_shape(&description, image_pixel_size(format));
    const struct object *parent = object_find(description.mem_object);
    size_t row_bytes = image.extent[0] * image.pixel_size, row_pitch = description.image_row_pitch,
           slice_pitch = description.image_slice_pitch;
    BECAUSE(call->status == CL_IMAGE_FORMAT_NOT_SUPPORTED || !image.pixel_size,
            "the device has no format %s with %s; clGetSupportedImageFormats lists them",
            value_name(NAMES_CONSTANT, format->image_channel_order).text,
            value_name(NAMES_CONSTANT, format->image_channel_data_type).text);
    BECAUSE(description.image_type < CL_MEM_OBJECT_IMAGE2D || description.image_type > CL_MEM_OBJECT_IMAGE1D_BUFFER,
            "image_type is %s", value_name(NAMES_CONSTANT, description.image_type).text);
    if (reason_in_image_size(why, call->objects[0], &description, &image))
        return true;
    BECAUSE(description.num_mip_levels || description.num_samples, "num_mip_levels and num_samples must be 0");
    BECAUSE((row_pitch || slice_pitch) && !parent && !CALL_WORD(call, "host_ptr"),
            "pitches must be 0 without a host_ptr");
    BECAUSE(row_pitch && (row_pitch < row_bytes || row_pitch % image.pixel_size),
            "the row pitch %zu must be at least %zu and a multiple of %zu", row_pitch, row_bytes, image.pixel_size);
    row_pitch = larger(row_pitch, row_bytes);
    BECAUSE(slice_pitch && image.extent[2] > 1 &&
                (slice_pitch < row_pitch * image.extent[1] || slice_pitch % row_pitch),
            "the slice pitch %zu must be at least %zu and a multiple of %zu", slice_pitch, row_pitch * image.extent[1],
            row_pitch);
    BECAUSE(!parent && description.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER, "this type of image needs a buffer");
    BECAUSE(parent && row_pitch * image.extent[1] > parent->memory.size, "it needs %zu bytes, and %s has %zu",
            row_pitch * image.extent[1], object_name(parent).text, parent->memory.size);
    BECAUSE(call->status == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "%s cannot be combined with %s",
            value_name(NAMES_CONSTANT, format->image_channel_order).text,
            value_name(NAMES_CONSTANT, format->image_channel_data_type).text);
    return parent && reason_in_view(why, parent, CALL_WORD(call, "flags"));
}

bool reason_in_memory_creation(struct text *why, const struct call *call) {
    if (call->row->kind != FUNCTION_CREATE || (call->row->result_kinds != MEMORY_KINDS && !call->row->returns_pointer))
        return false;
    cl_mem_flags flags = CALL_WORD(call, "flags");
    if (reason_in_flags(why, call, flags))
        return true;
    const uint64_t *properties = CALL_POINTER(call, "properties");
    BECAUSE(properties && *properties && call->status == CL_INVALID_PROPERTY,
            "the driver does not take the property %s", value_name(NAMES_CONSTANT, *properties).text);
    BECAUSE(call->status == CL_INVALID_BUFFER_SIZE && call->objects[0] && call->objects[0]->kind == OBJECT_CONTEXT,
            "the size is %lu, and the device allows from 1 to %lu", CALL_WORD(call, "size"),
            call->objects[0]->as_context.max_allocation);
    uint64_t alignment = CALL_WORD(call, "alignment");
    BECAUSE(alignment & (alignment - 1), "the alignment %lu is not a power of two", alignment);
    BECAUSE(flags & CL_MEM_SVM_ATOMICS && !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER),
            "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
    BECAUSE(call->status == CL_INVALID_PIPE_SIZE,
            "neither size may be 0, nor a packet larger than CL_DEVICE_PIPE_MAX_PACKET_SIZE");
    if (call->function == FN_clCreateSubBuffer)
        return reason_in_sub_buffer(why, call);
    return creates_image(call->function) && reason_in_image(why, call);
}

static bool reason_in_pitches(struct text *why, const struct call *call, const size_t *region) {
    for (int i = 0; i + 1 < call->row->parameter_count; i++) {
        const struct parameter *row = &call->row->parameters[i];
        if (row->role != ROLE_NUMBER || !strstr(row->name, "row_pitch"))
            continue;
        const struct object *image = call->objects[1];
        size_t row_bytes = region[0] * (image && image->kind == OBJECT_IMAGE ? image->memory.image.pixel_size : 1);
        size_t row_pitch = call->args.words[i], slice_pitch = call->args.words[i + 1];
        BECAUSE(row_pitch && row_pitch < row_bytes, "%s is %zu, and a row has %zu bytes", row->name, row_pitch,
                row_bytes);
        row_pitch = larger(larger(row_pitch, row_bytes), 1);
        BECAUSE(slice_pitch && (slice_pitch < row_pitch * region[1] || slice_pitch % row_pitch),
                "%s is %zu, and must be at least %zu and a multiple of %zu", row[1].name, slice_pitch,
                row_pitch * region[1], row_pitch);
        BECAUSE(slice_pitch && image && image->kind == OBJECT_IMAGE && image->memory.image.extent[2] == 1,
                "slice_pitch must be 0 for this image");
    }
    return false;
}

static bool reason_in_host_access(struct text *why, const struct call *call) {
    const struct region *region = &call->transfer.regions[0];
    bool is_map = call->row->returns_pointer;
    if (!call->transfer.count || !region->memory || (!is_map && CALL_PARAMETER(call, "ptr") == NO_PARAMETER))
        return false;
    cl_mem_flags flags = region->memory->memory.flags;
    bool reads = is_map ? CALL_WORD(call, "flags") & CL_MAP_READ : !region->writes;
    BECAUSE(flags & CL_MEM_HOST_NO_ACCESS || (reads && flags & CL_MEM_HOST_WRITE_ONLY) ||
                (region->writes && flags & CL_MEM_HOST_READ_ONLY),
            "%s is %s", object_name(region->memory).text, flags_name(flags & MEM_HOST_ACCESS_FLAGS).text);
    return false;
}

bool reason_in_command(struct text *why, const struct call *call) {
    if (call->row->kind != FUNCTION_ENQUEUE)
        return false;
    const size_t *region = CALL_POINTER(call, "region");
    const struct region *sides = call->transfer.regions;
    uint64_t pattern_size = CALL_WORD(call, "pattern_size"), size = CALL_WORD(call, "size"),
             offset = CALL_WORD(call, "offset");
    BECAUSE(region && !(region[0] && region[1] && region[2]), "the region %s has a side of 0; unused sides are 1",
            sizes_text(region, 3).text);
    if (region && reason_in_pitches(why, call, region))
        return true;
    BECAUSE(!size && CALL_PARAMETER(call, "size") != NO_PARAMETER, "the size is 0");
    BECAUSE(pattern_size > 128 || pattern_size & (pattern_size - 1),
            "pattern_size is %lu, and must be a power of two up to 128", pattern_size);
    BECAUSE(pattern_size && (size % pattern_size || offset % pattern_size),
            "the offset %lu and the size %lu must be multiples of the %lu-byte pattern", offset, size, pattern_size);
    BECAUSE(pattern_size && CALL_WORD(call, "pointer") % pattern_size,
            "the pointer is not aligned to the %lu-byte pattern", pattern_size);
    if (call->status == CL_MEM_COPY_OVERLAP && call->transfer.count == 2)
        BECAUSE(true, "the %lu bytes at offset %lu overlap the %lu at offset %lu", region_span(sides), sides[0].offset,
                region_span(sides + 1), sides[1].offset);
    BECAUSE(call->status == CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    BECAUSE(call->status == CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "a sub-buffer's offset, or the host_ptr under it, is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN on "
            "this queue's device");
    if (call->row->returns_pointer || call->function == FN_clEnqueueSVMMap) {
        cl_map_flags flags = CALL_WORD(call, "flags");
        BECAUSE(flags & CL_MAP_WRITE_INVALIDATE_REGION && flags & (CL_MAP_READ | CL_MAP_WRITE),
                "CL_MAP_WRITE_INVALIDATE_REGION excludes the other map flags");
    }
    return reason_in_host_access(why, call);
}
