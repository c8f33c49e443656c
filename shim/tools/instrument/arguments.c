// Gives a kernel of clsan's the arguments of the program's, and their bounds.
#include "model/memory.h"
#include "tools/instrument/shadows.h"

enum { MOST_LISTED_ALLOCATIONS = 4096 };

static bool set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value) {
    return succeeded(DRIVER(clSetKernelArg, handle, index, size, value));
}

static bool copy_argument(cl_kernel handle, cl_uint index, const struct argument *argument) {
    if (argument->state == ARGUMENT_POINTER && !argument->size)
        return succeeded(DRIVER(clSetKernelArgSVMPointer, handle, index, (void *)argument->pointer));
    return argument->state != ARGUMENT_UNSET && argument->state != ARGUMENT_FAILED &&
           set_argument(handle, index, argument->size,
                        argument->state == ARGUMENT_LOCAL ? NULL
                        : argument->long_value            ? argument->long_value
                                                          : argument->bytes);
}

bool copy_arguments(const struct object *kernel, cl_kernel handle, const cl_mem *stand_ins) {
    bool all_set = true;
    for (cl_uint i = 0; all_set && i < kernel->kernel.signature->count; i++)
        all_set = stand_ins && stand_ins[i] ? set_argument(handle, i, sizeof(cl_mem), &stand_ins[i])
                                            : copy_argument(handle, i, &kernel->kernel.arguments[i]);
    return all_set && copy_settings(kernel, handle);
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

static bool set_shadow(cl_kernel handle, cl_uint index, const struct shadow_buffer *buffer) {
    return set_argument(handle, index, sizeof(cl_mem), buffer ? &buffer->handle : NULL);
}

static bool add_shadows(const char *passings, cl_kernel handle, cl_uint next, const struct launch_shadows *shadows) {
    bool all_set = set_argument(handle, next++, sizeof shadows->first_id, &shadows->first_id) &&
                   set_argument(handle, next++, sizeof shadows->id_count, &shadows->id_count) &&
                   set_shadow(handle, next++, shadows->handovers);
    if (shadows->local_room || strchr(passings, PASSING_LOCAL)) {
        size_t size = larger(shadows->local_room, LOCAL_ROOM) * (CELL_BYTES + MARK_BYTES);
        all_set =
            all_set &&
            (shadows->spill ? set_shadow(handle, next++, shadows->spill) : set_argument(handle, next++, size, NULL)) &&
            set_argument(handle, next++, sizeof shadows->local_room, &shadows->local_room);
    }
    for (size_t i = 0; all_set && passings[i]; i++) {
        const struct argument_shadows *own = &shadows->of[i];
        if (passings[i] == PASSING_READ || passings[i] == PASSING_WRITTEN)
            all_set = set_shadow(handle, next++, own->cells) && set_shadow(handle, next++, own->marks) &&
                      set_argument(handle, next++, sizeof own->offset, &own->offset);
    }
    return all_set;
}

bool add_arguments(const struct object *kernel, const char *passings, cl_kernel handle, struct added_arguments added) {
    cl_uint next = kernel->kernel.signature->count;
    bool all_set = set_argument(handle, next++, sizeof(cl_mem), &added.report) &&
                   set_argument(handle, next++, sizeof added.launch, &added.launch) &&
                   set_argument(handle, next++, sizeof(cl_mem), &added.allocations);
    for (size_t i = 0; all_set && passings[i]; i++) {
        const struct argument *argument = &kernel->kernel.arguments[i];
        if (!has_bounds(passings[i]))
            continue;
        cl_ulong before = argument_origin(argument), size = passings[i] == PASSING_SAMPLER
                                                                ? !lacks_addressing(argument->object)
                                                                : argument_extent(&kernel->kernel, argument);
        all_set =
            set_argument(handle, next++, sizeof before, &before) && set_argument(handle, next++, sizeof size, &size);
    }
    return all_set && (!added.shadows || add_shadows(passings, handle, next, added.shadows));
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
