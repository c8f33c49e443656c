#include "model/memory.h"

#include "base/arena.h"
#include "model/accesses.h"
#include "model/host_pointers.h"
#include "model/host_uses.h"
#include "model/images.h"
#include "model/written.h"
#include "record/records.h"

static struct intervals shared_allocations, freed_shared_allocations;

static STAGE struct object *new_memory(struct call *call, const struct function_row *row, enum object_kind kind,
                                       struct object *parent, size_t size) {
    struct object *object =
        object_create(kind, (void *)call->result, parent ? parent->context : call->objects[0], parent, call->site);
    struct memory *memory = &object->memory;
    memory->flags = ROW_WORD(call, row, "flags");
    memory->size = size;
    if (!parent && object->context)
        object->context->as_context.memory_in_use += size;
    memory->root = parent ? parent->memory.root : object;
    memory->root_offset = parent ? parent->memory.root_offset : 0;
    if (parent && !(memory->flags & MEM_ACCESS_FLAGS))
        memory->flags |= parent->memory.flags & MEM_ACCESS_FLAGS;
    if (parent && !(memory->flags & MEM_HOST_ACCESS_FLAGS))
        memory->flags |= parent->memory.flags & MEM_HOST_ACCESS_FLAGS;
    return object;
}

static void record_creation(const struct object *object) {
    record_memory(object->kind, object->serial, object->memory.root == object ? object->memory.size : 0);
}

static struct object *new_image(struct call *call) {
    const cl_image_format *format;
    cl_image_desc description = image_requested(call, &format);
    struct object *parent = object_find(description.mem_object);
    size_t size = 0, pixel_size = 0;
    DRIVER_ASK(clGetMemObjectInfo, &size, (cl_mem)call->result, CL_MEM_SIZE);
    DRIVER_ASK(clGetImageInfo, &pixel_size, (cl_mem)call->result, CL_IMAGE_ELEMENT_SIZE);
    struct object *image = new_memory(call, call->row, OBJECT_IMAGE, parent, size);
    // With mipmaps, one coordinate is the level.
    image->memory.image = description.num_mip_levels ? (struct image){0} : image_shape(&description, pixel_size);
    image->memory.image.format = format ? *format : (cl_image_format){0};
    return image;
}

// Pipes, and objects that belong to OpenGL or EGL.
static struct object *new_other_memory(struct call *call) {
    cl_mem_object_type type = 0;
    size_t size = SIZE_MAX;
    DRIVER_ASK(clGetMemObjectInfo, &type, (cl_mem)call->result, CL_MEM_TYPE);
    DRIVER_ASK(clGetMemObjectInfo, &size, (cl_mem)call->result, CL_MEM_SIZE);
    enum object_kind kind = type == CL_MEM_OBJECT_BUFFER ? OBJECT_BUFFER
                            : type == CL_MEM_OBJECT_PIPE ? OBJECT_PIPE
                                                         : OBJECT_IMAGE;
    struct object *object = new_memory(call, call->row, kind, NULL, size);
    written_add_all(&object->memory);
    return object;
}

static STAGE void take_host_pointer(struct call *call, const struct function_row *row, struct object *object) {
    struct memory *memory = &object->memory;
    const uint64_t *properties = ROW_POINTER(call, row, "properties");
    // Properties can import memory that has contents already.
    if (memory->flags & MEM_TAKES_HOST_POINTER || (properties && *properties))
        written_add_all(memory);
    if (!call->transfer.count)
        return;
    const struct region *host = &call->transfer.regions[0];
    if (!host->memory && holds_host_pointers(host->base, region_solid_bytes(host)))
        memory->pointers_uploaded = call->site;
    memory->host_pointer = (void *)host->base;
    if (!(memory->flags & CL_MEM_USE_HOST_PTR))
        return;
    if (host->memory)
        written_add_all(&host->memory->memory);
    else
        memory->backing = host_use_begin(HOST_USE_BACKING, host->base, region_span(host), NULL, object);
}

STAGE struct object *memory_created(struct call *call, const struct function_row *row) {
    struct object *object;
    if (row->function == FN_clCreateSubBuffer) {
        const cl_buffer_region *region = call->args.clCreateSubBuffer.region;
        if (!call->objects[0])
            return NULL;
        object = new_memory(call, row, OBJECT_BUFFER, call->objects[0], region->size);
        object->memory.root_offset += region->origin;
    } else if (creates_buffer(row->function) || creates_image(row->function)) {
        object = creates_image(row->function) ? new_image(call)
                                              : new_memory(call, row, OBJECT_BUFFER, NULL, ROW_WORD(call, row, "size"));
        take_host_pointer(call, row, object);
    } else {
        object = new_other_memory(call);
    }
    record_creation(object);
    return object;
}

void memory_lose_backing(struct object *root, struct site *site) {
    if (UNLIKELY(root->memory.backing))
        host_use_end(root->memory.backing);
    root->memory.backing = NULL;
    root->memory.backing_freed = site;
}

void memory_lose_backing_in(uintptr_t start, size_t size, const void *caller) {
    for (struct host_use *use = NULL; (use = host_use_next(start, size, use));) {
        if (use->kind == HOST_USE_BACKING) {
            memory_lose_backing(use->memory, site_here(caller));
            use = NULL;
        }
    }
}

static inline void forget_use(struct object *object) {
    memory_forget_accesses(object);
    memory_lose_backing(object, NULL);
}

void memory_destroyed(struct object *object) {
    if (LIKELY(!object->parent && object->context))
        object->context->as_context.memory_in_use -= object->memory.size;
    memory_forget_mappings(object);
    // Commands that are still pending need the host's memory even now.
    if (!object->memory.backing || !memory_pending_command(object))
        forget_use(object);
}

void memory_discarded(struct object *object) {
    forget_use(object);
    if (object->kind == OBJECT_SVM)
        intervals_remove(&freed_shared_allocations, &object->memory.range);
}

static struct object *allocation_of(struct interval *range) {
    return range ? CONTAINER_OF(range, struct object, memory.range) : NULL;
}

struct object *shared_allocation_at(uintptr_t address) {
    return allocation_of(intervals_at(&shared_allocations, address));
}

struct object *freed_shared_allocation_at(uintptr_t address) {
    return allocation_of(intervals_at(&freed_shared_allocations, address));
}

struct object *shared_allocation_next(const struct object *previous) {
    return allocation_of(
        intervals_next(&shared_allocations, 0, UINTPTR_MAX, previous ? &previous->memory.range : NULL));
}

void shared_allocation_freed(uintptr_t start, struct site *site) {
    struct object *allocation = shared_allocation_at(start);
    if (!allocation || allocation->memory.range.start != start)
        return;
    intervals_remove(&shared_allocations, &allocation->memory.range);
    intervals_insert(&freed_shared_allocations, &allocation->memory.range);
    object_release(allocation, site);
}

struct object *shared_allocation_created(struct call *call) {
    struct interval range = {.start = call->result, .end = call->result + CALL_WORD(call, "size")};
    // Any that are in the way were freed unseen, by a callback or with their context.
    for (struct interval *stale; (stale = intervals_next(&shared_allocations, range.start, range.end, NULL));)
        shared_allocation_freed(stale->start, NULL);
    struct object *allocation = new_memory(call, call->row, OBJECT_SVM, NULL, range.end - range.start);
    allocation->memory.range = range;
    written_add_all(&allocation->memory);
    // With atomics, a kernel can tell the host or another kernel how far it has got.
    if (allocation->memory.flags & CL_MEM_SVM_ATOMICS)
        blind_spots |= BLIND_TO_WAITS;
    intervals_insert(&shared_allocations, &allocation->memory.range);
    record_creation(allocation);
    return allocation;
}
