// Gives a kernel of clsan's the arguments of the program's, and their bounds.
#include "model/memory.h"
#include "tools/instrument/shadows.h"

enum { MOST_LISTED_ALLOCATIONS = 4096 };

static bool give(struct receiver *to, size_t size, const void *value) {
    cl_uint index = to->next++;
    return to->script ? script_add_value(to->script, size, value)
                      : succeeded(DRIVER(clSetKernelArg, to->handle, index, size, value));
}

static bool give_buffer(struct receiver *to, cl_mem buffer) {
    return to->script && buffer ? script_add_buffer(to->script, buffer)
                                : give(to, sizeof(cl_mem), buffer ? &buffer : NULL);
}

static bool copy_argument(struct receiver *to, const struct argument *argument) {
    if (argument->state == ARGUMENT_POINTER && !argument->size) {
        cl_uint index = to->next++;
        return !to->script && succeeded(DRIVER(clSetKernelArgSVMPointer, to->handle, index, (void *)argument->pointer));
    }
    if (to->script && argument->object)
        return script_add_object(to->script, argument->object);
    return argument->state != ARGUMENT_UNSET && argument->state != ARGUMENT_FAILED &&
           give(to, argument->size,
                argument->state == ARGUMENT_LOCAL ? NULL
                : argument->long_value            ? argument->long_value
                                                  : argument->bytes);
}

bool copy_arguments(const struct object *kernel, struct receiver *to, const cl_mem *stand_ins) {
    bool all_set = true;
    for (cl_uint i = 0; all_set && i < kernel->kernel.signature->count; i++)
        all_set =
            stand_ins && stand_ins[i] ? give_buffer(to, stand_ins[i]) : copy_argument(to, &kernel->kernel.arguments[i]);
    return all_set && (to->script || copy_settings(kernel, to->handle));
}

// The shared allocation that an argument is, or that it is a buffer over.
static const struct object *allocation_behind(const struct object *object) {
    const struct memory *root = object && object_is_memory(object) ? &object->memory.root->memory : NULL;
    return !root                               ? NULL
           : object->kind == OBJECT_SVM        ? object
           : root->flags & CL_MEM_USE_HOST_PTR ? shared_allocation_at((uintptr_t)root->host_pointer)
                                               : NULL;
}

// In shared memory addresses are real, so a pointer may lead from one argument's part of it into another's.
static bool may_lead_into_other_argument(const struct kernel *kernel, const struct object *buffer) {
    const struct object *allocation = buffer->kind == OBJECT_BUFFER ? allocation_behind(buffer) : NULL;
    for (size_t i = 0; allocation && i < kernel->signature->count; i++)
        if (kernel->arguments[i].object != buffer && allocation_behind(kernel->arguments[i].object) == allocation)
            return true;
    return false;
}

uint64_t argument_extent(const struct kernel *kernel, const struct argument *argument) {
    const struct object *object = argument->object;
    if (argument->state == ARGUMENT_LOCAL)
        return argument->size;
    if (!object || !object_is_memory(object))
        return argument->pointer ? UNKNOWN_SIZE : 0;
    if (may_lead_into_other_argument(kernel, object))
        return UNKNOWN_SIZE;
    // The start of one allocation may be meant as the end of another.
    const struct object *before = object->kind == OBJECT_SVM ? shared_allocation_at(argument->pointer - 1) : NULL;
    return before && before != object ? UNKNOWN_SIZE : object->memory.size;
}

static bool lacks_addressing(const struct object *sampler) {
    cl_addressing_mode mode = CL_ADDRESS_CLAMP;
    cl_bool is_normalised = CL_TRUE;
    if (sampler && sampler->kind == OBJECT_SAMPLER) {
        cl_sampler handle = object_handle(sampler);
        DRIVER_ASK(clGetSamplerInfo, &mode, handle, CL_SAMPLER_ADDRESSING_MODE);
        DRIVER_ASK(clGetSamplerInfo, &is_normalised, handle, CL_SAMPLER_NORMALIZED_COORDS);
    }
    return mode == CL_ADDRESS_NONE && !is_normalised;
}

uint64_t argument_origin(const struct argument *argument) {
    const struct object *object = argument->object;
    return object && object->kind == OBJECT_SVM ? argument->pointer - object->memory.range.start : 0;
}

static bool give_shadow(struct receiver *to, const struct shadow_buffer *buffer) {
    return give_buffer(to, buffer ? buffer->handle : NULL);
}

static bool add_shadows(const char *passings, struct receiver *to, const struct launch_shadows *shadows) {
    bool all_set = give(to, sizeof shadows->first_id, &shadows->first_id) &&
                   give(to, sizeof shadows->id_count, &shadows->id_count) && give_shadow(to, shadows->handovers);
    if (shadows->local_room || strchr(passings, PASSING_LOCAL)) {
        size_t size = larger(shadows->local_room, LOCAL_ROOM) * (CELL_BYTES + MARK_BYTES);
        all_set = all_set && (shadows->spill ? give_shadow(to, shadows->spill) : give(to, size, NULL)) &&
                  give(to, sizeof shadows->local_room, &shadows->local_room);
    }
    for (size_t i = 0; all_set && passings[i]; i++) {
        const struct argument_shadows *own = &shadows->of[i];
        if (passings[i] == PASSING_READ || passings[i] == PASSING_WRITTEN)
            all_set = give_shadow(to, own->cells) && give_shadow(to, own->marks) &&
                      give(to, sizeof own->offset, &own->offset);
    }
    return all_set;
}

bool add_arguments(const struct object *kernel, const char *passings, struct receiver *to,
                   struct added_arguments added) {
    bool all_set = give_buffer(to, added.report) && give(to, sizeof added.launch, &added.launch) &&
                   give_buffer(to, added.allocations);
    for (size_t i = 0; all_set && passings[i]; i++) {
        const struct argument *argument = &kernel->kernel.arguments[i];
        if (!has_bounds(passings[i]))
            continue;
        cl_ulong before = argument_origin(argument), size = passings[i] == PASSING_SAMPLER
                                                                ? !lacks_addressing(argument->object)
                                                                : argument_extent(&kernel->kernel, argument);
        all_set = give(to, sizeof before, &before) && give(to, sizeof size, &size);
    }
    return all_set && (!added.shadows || add_shadows(passings, to, added.shadows));
}

size_t padding_of(const struct checked_kernel *kernel, size_t index, const char **bytes) {
    for (*bytes = kernel->paddings; index--;)
        *bytes = strchr(*bytes, ',') + 1;
    return strcspn(*bytes, ",");
}

cl_mem list_shared_allocations(struct object *context) {
    if (!shared_allocation_next(NULL))
        return NULL;
    cl_ulong *list = arena_allocate((1 + 2 * (size_t)MOST_LISTED_ALLOCATIONS) * sizeof *list), *next = list + 1;
    const struct object *allocation = NULL;
    while ((allocation = shared_allocation_next(allocation)) && *list < MOST_LISTED_ALLOCATIONS) {
        if (allocation->context == context) {
            *next++ = allocation->memory.range.start;
            *next++ = allocation->memory.size;
            ++*list;
        }
    }
    cl_mem buffer = *list && !allocation ? own_buffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                                      (next - list) * sizeof *list, list)
                                         : NULL;
    arena_free(list);
    return buffer;
}
