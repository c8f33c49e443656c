#include "objects/memory.h"

#include "base/arena.h"
#include "objects/commands.h"
#include "objects/host_pointers.h"
#include "objects/host_uses.h"
#include "objects/kernels.h"

#define ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)
#define HOST_ACCESS_FLAGS (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)

static struct intervals shared_allocations, freed_shared_allocations;

static struct object *new_memory(enum object_kind kind, struct call *call, struct object *parent, size_t size) {
    struct object *object =
        object_create(kind, (void *)call->result, parent ? parent->context : call->objects[0], parent, call->site);
    struct memory *memory = &object->memory;
    memory->flags = CALL_WORD(call, "flags");
    memory->size = size;
    if (!parent && object->context)
        object->context->as_context.memory_in_use += size;
    memory->root = parent ? parent->memory.root : object;
    memory->root_offset = parent ? parent->memory.root_offset : 0;
    if (parent && !(memory->flags & ACCESS_FLAGS))
        memory->flags |= parent->memory.flags & ACCESS_FLAGS;
    if (parent && !(memory->flags & HOST_ACCESS_FLAGS))
        memory->flags |= parent->memory.flags & HOST_ACCESS_FLAGS;
    return object;
}

static struct object *new_image(struct call *call) {
    const cl_image_format *format;
    cl_image_desc description = image_requested(call, &format);
    struct object *parent = object_find(description.mem_object);
    size_t size = 0, pixel_size = 0;
    DRIVER_ASK(clGetMemObjectInfo, &size, (cl_mem)call->result, CL_MEM_SIZE);
    DRIVER_ASK(clGetImageInfo, &pixel_size, (cl_mem)call->result, CL_IMAGE_ELEMENT_SIZE);
    struct object *image = new_memory(OBJECT_IMAGE, call, parent, size);
    // With mipmaps, one coordinate is the level.
    image->memory.image = description.num_mip_levels ? (struct image){0} : image_shape(&description, pixel_size);
    image->memory.image.is_depth = format && format->image_channel_order == CL_DEPTH;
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
    struct object *object = new_memory(kind, call, NULL, size);
    object->memory.may_be_written = true;
    return object;
}

static void take_host_pointer(struct call *call, struct object *object) {
    struct memory *memory = &object->memory;
    const uint64_t *properties = CALL_POINTER(call, "properties");
    // Properties can import memory that has contents already.
    memory->may_be_written =
        memory->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) || (properties && *properties);
    if (!call->transfer.count)
        return;
    const struct region *host = &call->transfer.regions[0];
    if (!host->memory && holds_host_pointers(host->base, region_solid_bytes(host)))
        memory->pointers_uploaded = call->site;
    memory->host_pointer = (void *)host->base;
    if (!(memory->flags & CL_MEM_USE_HOST_PTR))
        return;
    if (host->memory)
        host->memory->memory.may_be_written = true;
    else
        memory->backing = host_use_begin(HOST_USE_BACKING, host->base, region_span(host), NULL, object);
}

struct object *memory_created(struct call *call) {
    struct object *object;
    if (call->function == FN_clCreateSubBuffer) {
        const cl_buffer_region *region = call->args.clCreateSubBuffer.region;
        if (!call->objects[0])
            return NULL;
        object = new_memory(OBJECT_BUFFER, call, call->objects[0], region->size);
        object->memory.root_offset += region->origin;
    } else if (call_creates_buffer(call) || call_creates_image(call)) {
        object =
            call_creates_image(call) ? new_image(call) : new_memory(OBJECT_BUFFER, call, NULL, CALL_WORD(call, "size"));
        take_host_pointer(call, object);
    } else {
        object = new_other_memory(call);
    }
    object_record(object);
    return object;
}

static void remove_mapping(struct memory *root, struct mapping *mapping) {
    list_remove(&root->mappings, &mapping->link);
    host_use_end(mapping->use);
    arena_free(mapping);
}

void memory_lose_backing(struct object *root, struct site *site) {
    host_use_end(root->memory.backing);
    root->memory.backing = NULL;
    root->memory.backing_freed = site;
}

static void forget_use(struct object *object) {
    struct memory *memory = &object->memory;
    for (size_t i = 0; memory->accesses && i < REMEMBERED_ACCESSES; i++)
        command_unpin(memory->accesses[i].command);
    arena_free(memory->accesses);
    memory->accesses = NULL;
    memory_lose_backing(object, NULL);
}

void memory_destroyed(struct object *object) {
    if (!object->parent && object->context)
        object->context->as_context.memory_in_use -= object->memory.size;
    struct memory *root = &object->memory.root->memory;
    for (struct link *link = root->mappings.first, *next; link; link = next) {
        next = link->next;
        if (((struct mapping *)link)->memory == object)
            remove_mapping(root, (struct mapping *)link);
    }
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
    struct object *allocation = new_memory(OBJECT_SVM, call, NULL, range.end - range.start);
    allocation->memory.range = range;
    allocation->memory.may_be_written = true;
    // With atomics, a kernel can tell the host or another kernel how far it has got.
    if (allocation->memory.flags & CL_MEM_SVM_ATOMICS)
        blind_spots |= BLIND_TO_WAITS;
    intervals_insert(&shared_allocations, &allocation->memory.range);
    object_record(allocation);
    return allocation;
}

// Replaces, by preference: an entry that the new one makes redundant, a finished one, the oldest.
static void remember_access(struct memory *root, struct access access) {
    if (!root->accesses)
        root->accesses = arena_allocate(REMEMBERED_ACCESSES * sizeof access);
    struct access *slot = root->accesses;
    for (struct access *old = root->accesses; old < root->accesses + REMEMBERED_ACCESSES; old++) {
        const struct command *command = old->command;
        if (!command || command->awaited ||
            (command->queue == access.command->queue && command->signature == access.command->signature &&
             access.command->follows_all_earlier && old->argument == access.argument && old->writes == access.writes &&
             old->start == access.start && old->end == access.end)) {
            slot = old;
            break;
        }
        if (command->sequence < slot->command->sequence)
            slot = old;
    }
    command_pin(access.command);
    command_unpin(slot->command);
    *slot = access;
}

static void note_access(const struct object *object, struct access access) {
    struct memory *root = &object->memory.root->memory;
    root->may_be_written |= access.writes;
    if (object->memory.root->destroyed)
        return;
    access.start += object->memory.root_offset;
    access.end = memory_shares_coordinates(object) ? access.end + object->memory.root_offset : access.start;
    remember_access(root, access);
}

static void note_mapping(const struct call *call, const struct command *command) {
    struct object *object = call->objects[PARAMETER_INDEX(clEnqueueMapBuffer, buffer)];
    if (!object)
        return;
    const struct region *region = &call->transfer.regions[0];
    struct mapping *mapping = arena_allocate(sizeof *mapping);
    *mapping = (struct mapping){.memory = object,
                                .pointer = (void *)call->result,
                                .is_gated = command->is_gated,
                                .writes = call->args.clEnqueueMapBuffer.flags &
                                          (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION),
                                .site = call->site};
    if (call->transfer.count) {
        mapping->start = object->memory.root_offset + region->offset;
        mapping->end = mapping->start + (memory_shares_coordinates(object) ? region_solid_bytes(region) : 0);
        mapping->use = host_use_begin(HOST_USE_MAPPING, call->result, region_span(region), NULL, object);
    }
    object->memory.root->memory.may_be_written |= call->args.clEnqueueMapBuffer.flags != CL_MAP_READ;
    list_append(&object->memory.root->memory.mappings, &mapping->link);
}

struct mapping *memory_find_mapping(const struct object *memory, const void *pointer) {
    struct mapping *found = NULL;
    LIST_EACH (struct mapping, mapping, &memory->memory.root->memory.mappings, link) {
        // Of several with one pointer, forgetting the strictest first cannot lead to a false alarm.
        if (mapping->memory == memory && mapping->pointer == pointer &&
            (!found || mapping->writes > found->writes ||
             (mapping->writes == found->writes && mapping->end > found->end)))
            found = mapping;
    }
    return found;
}

static void note_unmapping(const struct call *call) {
    const struct object *object = call->objects[PARAMETER_INDEX(clEnqueueUnmapMemObject, memory)];
    struct mapping *mapping =
        object ? memory_find_mapping(object, call->args.clEnqueueUnmapMemObject.mapped_ptr) : NULL;
    if (!mapping)
        return;
    if (mapping->writes)
        object->memory.root->memory.pointers_uploaded = NULL;
    remove_mapping(&object->memory.root->memory, mapping);
}

static void note_transfer(const struct call *call, struct command *command) {
    const struct region *regions = call->transfer.regions;
    for (const struct region *region = regions; region < regions + call->transfer.count; region++) {
        if (!region->memory)
            continue;
        note_access(region->memory,
                    (struct access){command, region->offset, region->offset + region_solid_bytes(region),
                                    NOT_AN_ARGUMENT, region->writes});
        if (region->writes)
            region->memory->memory.root->memory.pointers_uploaded =
                call->function == FN_clEnqueueWriteBuffer && call->transfer.count == 2 && !regions[1].memory &&
                        holds_host_pointers(regions[1].base, regions[1].row_bytes)
                    ? call->site
                    : NULL;
    }
}

struct access argument_access(struct command *command, const struct kernel *kernel, size_t index) {
    const struct argument *argument = &kernel->arguments[index];
    const struct memory *memory = &argument->object->memory;
    uint64_t start = argument->object->kind == OBJECT_SVM ? argument->pointer - memory->range.start : 0;
    return (struct access){command, start, memory->size, (int)index,
                           !kernel->signature->parameters[index].is_read_only};
}

static void note_launch(const struct kernel *kernel, struct command *command) {
    for (size_t i = 0; i < kernel->signature->count; i++)
        if (kernel->arguments[i].object && object_is_memory(kernel->arguments[i].object))
            note_access(kernel->arguments[i].object, argument_access(command, kernel, i));
}

static void note_listed_objects(const struct call *call) {
    const cl_mem *handles = CALL_POINTER(call, "objects");
    for (size_t i = 0; handles && i < CALL_WORD(call, "num_objects"); i++) {
        const struct object *object = object_find(handles[i]);
        if (object && object_is_memory(object))
            object->memory.root->memory.may_be_written = true;
    }
}

void memory_note_command(const struct call *call, struct command *command) {
    if (call->kernel)
        return note_launch(&call->kernel->kernel, command);
    switch (call->function) {
    case FN_clEnqueueMapBuffer:
    case FN_clEnqueueMapImage:
        return note_mapping(call, command);
    case FN_clEnqueueUnmapMemObject:
        return note_unmapping(call);
    case FN_clEnqueueNativeKernel:
        return note_listed_objects(call);
    case FN_clEnqueueSVMMap:
        return;
    default:
        note_transfer(call, command);
        // An image whose shape is not known gives no region.
        for (int i = 0; i < call->row->parameter_count; i++)
            if (call->objects[i] && call->objects[i]->kind == OBJECT_IMAGE &&
                !call->objects[i]->memory.image.pixel_size)
                call->objects[i]->memory.root->memory.may_be_written = true;
    }
}

struct command *memory_pending_command(const struct object *root) {
    for (size_t i = 0; root->memory.accesses && i < REMEMBERED_ACCESSES; i++)
        if (root->memory.accesses[i].command && !root->memory.accesses[i].command->awaited)
            return root->memory.accesses[i].command;
    return NULL;
}

void memory_await_commands(struct object *memory) {
    for (struct command *command; (command = memory_pending_command(memory));)
        command_await(command);
}
