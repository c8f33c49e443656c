// Transfers must stay inside their buffers and images, and inside the host's memory.
#include "checks/subjects.h"

#include "model/memory.h"

// Drivers that allocate lazily accept any size, and fail later.
static STAGE void check_new_size(struct call *call, const struct function_row *row) {
    const struct object *context = call->objects[0];
    size_t size = ROW_WORD(call, row, "size");
    if (!context || (size && size <= context->as_context.max_allocation))
        return;
    // Extensions lift both limits, by a flag or a property. Then the driver decides.
    const uint64_t *properties = ROW_POINTER(call, row, "properties");
    if ((properties && *properties) || unnamed_flags(NAMES_MEM_FLAGS, ROW_WORD(call, row, "flags")))
        return;
    struct finding *finding =
        call_finding(call, RULE_BUFFER_SIZE, "%s asks for %zu bytes, and the device allows from 1 to %lu", row->name,
                     size, context->as_context.max_allocation);
    if ((int64_t)size < 0)
        finding_note(finding, "help", "as a signed number the size is %ld: did a calculation overflow?", (int64_t)size);
    pass_on(finding, call);
}

static void check_sub_buffer(struct call *call) {
    const cl_buffer_region *region = call->args.clCreateSubBuffer.region;
    const struct object *parent = call->objects[0];
    if (!parent || !region || call->args.clCreateSubBuffer.create_type != CL_BUFFER_CREATE_TYPE_REGION ||
        saturating_add(region->origin, region->size) <= parent->memory.size)
        return;
    struct finding *finding = call_finding(call, RULE_BUFFER_OVERFLOW,
                                           "clCreateSubBuffer asks for %zu bytes at offset %zu of a %zu-byte buffer",
                                           region->size, region->origin, parent->memory.size);
    finding_note_object(finding, parent);
    refuse(finding, call, CL_INVALID_VALUE);
}

static void check_image_region(struct call *call, const struct region *region) {
    const size_t *extent = region->memory->memory.image.extent;
    for (size_t i = 0; extent[0] && i < 3 && call_goes_to_driver(call); i++) {
        if (saturating_add(region->origin[i], region->pixels[i]) <= extent[i])
            continue;
        struct finding *finding =
            call_finding(call, RULE_BUFFER_OVERFLOW, "%s %s %s pixels at (%zu, %zu, %zu) of an image of %s",
                         call->row->name, region->writes ? "writes" : "reads", sizes_text(region->pixels, 3).text,
                         region->origin[0], region->origin[1], region->origin[2], sizes_text(extent, 3).text);
        finding_note_object(finding, region->memory);
        if (region->pixels[0] == extent[0] * region->memory->memory.image.pixel_size && i == 0)
            finding_note(finding, "help", "an image's region is in pixels, not bytes");
        refuse(finding, call, CL_INVALID_VALUE);
    }
}

static void check_buffer_region(struct call *call, const struct region *region) {
    uint64_t span = region_span(region), size = region->memory->memory.size;
    if (saturating_add(region->offset, span) <= size)
        return;
    struct finding *finding = call_finding(call, RULE_BUFFER_OVERFLOW, "%s %s %lu bytes at offset %lu of a %lu-byte %s",
                                           call->row->name, region->writes ? "writes" : "reads", span, region->offset,
                                           size, region->memory->kind == OBJECT_SVM ? "shared allocation" : "buffer");
    finding_note_object(finding, region->memory);
    if (!region->offset && size && span % size == 0 && span / size <= 16)
        finding_note(finding, "help",
                     "that is %lu times its size: was it created with a count of elements rather than bytes?",
                     span / size);
    refuse(finding, call, creates_buffer(call->function) ? CL_INVALID_BUFFER_SIZE : CL_INVALID_VALUE);
}

static bool takes_device_pointers(const struct call *call) {
    return call->row->kind == FUNCTION_ENQUEUE && CALL_PARAMETER(call, "ptr") == NO_PARAMETER;
}

// The driver does not touch the gaps between rows, which may hold guard pages.
static COLD bool rows_are_mapped(const struct region *region) {
    for (uint64_t slice = 0; slice < region->slices; slice++) {
        for (uint64_t row = 0; row < region->rows; row++) {
            uintptr_t start = region->base + region->offset + slice * region->slice_pitch + row * region->row_pitch;
            if (mappings_reach(start, region->row_bytes, region->writes).obstacle != OBSTACLE_NONE)
                return false;
        }
    }
    return true;
}

static void check_host_region(struct call *call, const struct region *region) {
    struct host_access access = {
        region->base + region->offset, region_span(region), region->writes, false, call->caller, call->anchor};
    struct extent limit;
    if (!extent_allows(&access, &limit)) {
        // Memory from an allocator that clsan does not know need not be mapped on the host.
        if (limit.kind == EXTENT_MAPPING && blind_spots & BLIND_TO_OBJECTS && takes_device_pointers(call))
            return;
        if (limit.kind == EXTENT_MAPPING && call->row->kind == FUNCTION_ENQUEUE && rows_are_mapped(region))
            return;
        if (call->reported)
            refuse(NULL, call, CL_INVALID_BUFFER_SIZE);
        else
            report_host_memory(call, region->name, &access, &limit,
                               call->row->kind == FUNCTION_CREATE ? CL_INVALID_HOST_PTR : CL_INVALID_VALUE);
        return;
    }
    // An origin can jump clean out of the pointer's block and land in another.
    struct extent of_base;
    if (region->offset && extent_at(region->base, &of_base) && of_base.start == region->base &&
        region->offset >= of_base.available && !(extent_at(access.address, &limit) && limit.start == access.address)) {
        access.address = region->base;
        access.size += region->offset;
        report_host_memory(call, region->name, &access, &of_base, CL_INVALID_VALUE);
    }
}

STAGE void check_transfer(struct call *call, const struct function_row *row) {
    const struct region *regions = call->transfer.regions, *end = regions + call->transfer.count;
    if (creates_buffer(row->function) || (row->kind == FUNCTION_CREATE && row->returns_pointer))
        check_new_size(call, row);
    else if (row->function == FN_clCreateSubBuffer)
        check_sub_buffer(call);
    // A size that is wrong for the buffer is the likelier cause than one that is wrong for the host.
    for (const struct region *region = regions; region < end && call_goes_to_driver(call); region++) {
        if (region->pixels)
            check_image_region(call, region);
        else if (region->memory)
            check_buffer_region(call, region);
    }
    for (const struct region *region = regions; region < end && call_goes_to_driver(call); region++)
        if (!region->memory)
            check_host_region(call, region);
}
