#include "model/accesses.h"

#include "base/arena.h"
#include "model/host_pointers.h"
#include "model/host_uses.h"
#include "model/kernels.h"
#include "model/written.h"

static struct intervals mapped_pointers;

static void remove_mapping(struct memory *root, struct mapping *mapping) {
    intervals_remove(&root->mapped_places, &mapping->by_place);
    intervals_remove(&mapped_pointers, &mapping->by_pointer);
    list_remove(&root->mappings, &mapping->link);
    host_use_end(mapping->use);
    arena_free(mapping);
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
    if (object->memory.root->destroyed)
        return;
    access.start += object->memory.root_offset;
    access.end = memory_shares_coordinates(object) ? access.end + object->memory.root_offset : access.start;
    remember_access(root, access);
}

// An image's bytes are not followed one by one.
static void note_written(const struct object *object, uint64_t start, uint64_t size) {
    struct memory *root = &object->memory.root->memory;
    if (object->kind == OBJECT_IMAGE)
        written_add_all(root);
    else
        written_add(root, object->memory.root_offset + start, saturating_add(object->memory.root_offset + start, size));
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
    if (call->args.clEnqueueMapBuffer.flags != CL_MAP_READ)
        note_written(object, call->transfer.count ? region->offset : 0,
                     call->transfer.count ? region_span(region) : object->memory.size);
    list_append(&object->memory.root->memory.mappings, &mapping->link);
    mapping->by_place = (struct interval){.start = mapping->start, .end = larger(mapping->end, mapping->start + 1)};
    mapping->by_pointer = (struct interval){.start = call->result, .end = call->result + 1};
    intervals_insert(&object->memory.root->memory.mapped_places, &mapping->by_place);
    intervals_insert(&mapped_pointers, &mapping->by_pointer);
}

struct mapping *memory_find_mapping(const struct object *memory, const void *pointer) {
    struct mapping *found = NULL;
    for (struct interval *at = NULL;
         (at = intervals_next(&mapped_pointers, (uintptr_t)pointer, (uintptr_t)pointer + 1, at));) {
        struct mapping *mapping = LIST_ITEM(at, struct mapping, by_pointer);
        // Of several with one pointer, forgetting the strictest first cannot lead to a false alarm.
        if (mapping->memory == memory && (!found || mapping->writes > found->writes ||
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

static FLATTENED void note_transfer(const struct call *call, struct command *command) {
    const struct region *regions = call->transfer.regions;
    for (const struct region *region = regions; region < regions + call->transfer.count; region++) {
        if (!region->memory)
            continue;
        note_access(region->memory,
                    (struct access){command, region->offset, region->offset + region_solid_bytes(region),
                                    NOT_AN_ARGUMENT, region->writes});
        if (!region->writes)
            continue;
        note_written(region->memory, region->offset, region_span(region));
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

static bool may_lead_to_host_memory(const struct object *kernel, size_t index) {
    const struct argument *argument = &kernel->kernel.arguments[index];
    if (argument->state == ARGUMENT_VALUE)
        return holds_host_pointers((uintptr_t)argument->bytes, smaller(argument->size, sizeof argument->bytes));
    if (!argument->object || !object_is_memory(argument->object))
        return argument->state == ARGUMENT_POINTER && argument->pointer;
    return argument->object->memory.root->memory.pointers_uploaded ||
           parameter_facts(kernel, index).uses & USE_HOLDS_POINTERS;
}

// A kernel that works on the host's own memory may change the source of a write, or tell the host how far it has got.
static OUT_OF_LINE void note_system_memory(const struct object *kernel) {
    for (size_t i = 0; i < kernel->kernel.signature->count && !(blind_spots & BLIND_TO_WAITS); i++)
        if (may_lead_to_host_memory(kernel, i))
            blind_spots |= BLIND_TO_WAITS;
}

static FLATTENED void note_launch(const struct kernel *kernel, struct command *command) {
    if (UNLIKELY(work_is_empty(&command->work)))
        return;
    if (command->kernel->context && command->kernel->context->as_context.has_system_svm)
        note_system_memory(command->kernel);
    for (size_t i = 0; i < kernel->signature->count; i++) {
        const struct object *object = kernel->arguments[i].object;
        if (!object || !object_is_memory(object))
            continue;
        note_access(object, argument_access(command, kernel, i));
        if (parameter_may_write(&kernel->signature->parameters[i]))
            note_written(object, 0, object->memory.size);
    }
}

static void note_listed_objects(const struct call *call) {
    const cl_mem *handles = CALL_POINTER(call, "objects");
    for (size_t i = 0; handles && i < CALL_WORD(call, "num_objects"); i++) {
        const struct object *object = object_find(handles[i]);
        if (object && object_is_memory(object))
            note_written(object, 0, object->memory.size);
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
                written_add_all(&call->objects[i]->memory.root->memory);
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

void memory_forget_accesses(struct object *root) {
    struct access *accesses = root->memory.accesses;
    if (!accesses)
        return;
    root->memory.accesses = NULL;
    for (size_t i = 0; i < REMEMBERED_ACCESSES; i++)
        command_unpin(accesses[i].command);
    arena_free(accesses);
}

void memory_forget_mappings(const struct object *memory) {
    struct memory *root = &memory->memory.root->memory;
    for (struct link *link = root->mappings.first, *next; link; link = next) {
        next = link->next;
        if (((struct mapping *)link)->memory == memory)
            remove_mapping(root, (struct mapping *)link);
    }
}
