// The memory behind parameters: arrays, strings, lists and outputs.
#include "checks/subjects.h"

#include "base/arena.h"
#include "call/answer.h"

#include <stdio.h>

enum { LONGEST_PROPERTY_LIST = 1024 };

static bool allows_properties(struct host_access *access, struct extent *limit) {
    const uint64_t *list = (const uint64_t *)access->address;
    for (size_t key = 0; key < LONGEST_PROPERTY_LIST; key += 2) {
        access->size = (key + 1) * sizeof *list;
        if (!extent_allows(access, limit))
            return false;
        if (!list[key])
            break;
    }
    return true;
}

// Returns whether the call would succeed, and then gives how many bytes it would write.
static COLD bool true_answer_size(const struct call *call, int index, size_t *size) {
    const struct parameter *parameter = &call->row->parameters[index];
    for (int i = 0; i < index; i++)
        if (call->row->parameters[i].role == ROLE_HANDLE ? call->args.words[i] && !call->objects[i]
                                                         : call->unreadable >> i & 1)
            return false;
    union arguments asking = call->args;
    size_t count = 0;
    asking.words[index - 1] = asking.words[index] = 0;
    asking.words[index + 1] = (uintptr_t)&count;
    if (!call->address || driver_forward(call->function, call->address, &asking) != CL_SUCCESS)
        return false;
    // A search lists as many as there is room for. Any other call is rejected if its whole answer does not fit.
    if ((parameter->element_size == 1 || call->row->kind == FUNCTION_CREATE) && count > call_count(call, index))
        return false;
    *size = smaller(count, call_count(call, index)) * parameter->element_size;
    return true;
}

static void report_overstated_room(struct call *call, int index, const struct extent *room, const char *outcome) {
    const struct parameter *parameter = &call->row->parameters[index];
    uint64_t claimed = call_count(call, index) * parameter->element_size;
    LOCAL_TEXT(place, 512);
    add_extent(&place, room);
    // The parameters after this one have yet to be found safe to show.
    struct finding *finding = finding_open(RULE_OVERSTATED_ROOM, call_site(call), call->function,
                                           "%s is told that %s has room for %lu byte%s, but it is %s", call->row->name,
                                           parameter->name, claimed, plural(claimed), place.data);
    finding_note(finding, "help", "%s", outcome);
    finding_close(finding);
    if (parameter->role == ROLE_HANDLES_OUT && room->available >= parameter->element_size)
        call->forwarded.words[index - 1] = room->available / parameter->element_size;
}

static bool allows_parameter(struct call *call, int index, struct host_access *access, struct extent *limit) {
    const struct parameter *parameter = &call->row->parameters[index];
    *access = (struct host_access){call->args.words[index],
                                   saturating_multiply(call_count(call, index), parameter->element_size),
                                   parameter->role >= ROLE_OUTPUT,
                                   parameter->role == ROLE_STRING,
                                   call->caller,
                                   call->anchor};
    if (parameter->role == ROLE_STRING)
        return extent_allows_string(access, limit);
    if (parameter->role == ROLE_PROPERTIES)
        return allows_properties(access, limit);
    if (extent_allows(access, limit))
        return true;
    if (!access->writes || parameter->count_distance != -1)
        return false;
    struct extent room = *limit;
    access->size = 0;
    bool succeeds = true_answer_size(call, index, &access->size);
    if (!extent_allows(access, limit))
        return false;
    report_overstated_room(call, index, &room,
                           !succeeds ? "this call fails and so writes nothing there, but one that succeeds may"
                           : !access->size
                               ? "this answer is empty and so writes nothing there, but another may"
                               : "this answer fits, but a longer one would not, and some loaders clear all the room");
    return true;
}

static cl_int status_for_parameter(const struct call *call, int index) {
    switch (call->row->parameters[index].role) {
    case ROLE_WAIT_LIST:
        return CL_INVALID_EVENT_WAIT_LIST;
    case ROLE_PROPERTIES:
        return call->row->result_kinds == KIND(CONTEXT) ? CL_INVALID_PROPERTY : CL_INVALID_VALUE;
    default:
        return CL_INVALID_VALUE;
    }
}

void check_parameter_memory(struct call *call) {
    struct host_access access, first_access;
    struct extent limit, first_limit;
    int first = NO_PARAMETER;
    // All are looked at before any is reported, because a finding shows the whole call.
    EACH_PARAMETER (i, call->given_pointers) {
        enum role role = call->row->parameters[i].role;
        // The driver rejects such a dimension count without looking at the arrays.
        if (role == ROLE_WORK_SIZES && call_count(call, i) > 3) {
            call->unreadable |= 1U << i;
        } else if (!allows_parameter(call, i, &access, &limit)) {
            call->unreadable |= 1U << i;
            if (first == NO_PARAMETER) {
                first = i;
                first_access = access;
                first_limit = limit;
            }
        }
    }
    if (first == NO_PARAMETER)
        return;
    call->wait_count = 0;
    report_host_memory(call, call->row->parameters[first].name, &first_access, &first_limit,
                       status_for_parameter(call, first));
}

// An array of pointers, each to `sizes[i]` bytes, or to a string where there is no size.
static OUT_OF_LINE void check_pointer_array(struct call *call, const char *name, const void *const *pointers,
                                            const size_t *sizes, size_t count, bool may_be_strings, bool writes) {
    for (size_t i = 0; pointers && i < count && call_goes_to_driver(call); i++) {
        struct host_access access = {(uintptr_t)pointers[i], sizes ? sizes[i] : 0, writes, false,
                                     call->caller,           call->anchor};
        struct extent limit;
        access.is_string = may_be_strings && !access.size;
        if (!pointers[i] || (access.is_string ? extent_allows_string(&access, &limit) : extent_allows(&access, &limit)))
            continue;
        char what[64];
        snprintf(what, sizeof what, "%s[%zu]", name, i);
        report_host_memory(call, what, &access, &limit, CL_INVALID_VALUE);
    }
}

static OUT_OF_LINE void check_binary_destinations(struct call *call) {
    struct query query = call_query(call);
    size_t size = 0;
    if (query.name != CL_PROGRAM_BINARIES || !query.value || !call->objects[0] ||
        call->objects[0]->program.is_replaced ||
        DRIVER(clGetProgramInfo, call->args.clGetProgramInfo.program, CL_PROGRAM_BINARY_SIZES, 0, NULL, &size) !=
            CL_SUCCESS)
        return;
    size_t *sizes = arena_allocate(size);
    if (size <= query.capacity && DRIVER(clGetProgramInfo, call->args.clGetProgramInfo.program, CL_PROGRAM_BINARY_SIZES,
                                         size, sizes, NULL) == CL_SUCCESS)
        check_pointer_array(call, "param_value", query.value, sizes, size / sizeof *sizes, false, true);
    arena_free(sizes);
}

static OUT_OF_LINE void check_fill_colour(struct call *call) {
    const struct object *image = call->objects[PARAMETER_INDEX(clEnqueueFillImage, image)];
    uintptr_t colour = (uintptr_t)call->args.clEnqueueFillImage.fill_color;
    if (!image || !colour)
        return;
    // The format of an image that belongs to OpenGL is not known.
    bool may_be_depth = image->memory.image.format.image_channel_order == CL_DEPTH || !image->memory.image.pixel_size;
    require_host_memory(call, "fill_color", colour, may_be_depth ? sizeof(cl_float) : sizeof(cl_float4), false,
                        CL_INVALID_VALUE);
}

STAGE void check_nested_memory(struct call *call, const struct function_row *row) {
    const union arguments *all = &call->args;
    switch (row->function) {
    case FN_clCreateProgramWithSource:
        return check_pointer_array(call, "strings", (const void *const *)all->clCreateProgramWithSource.strings,
                                   all->clCreateProgramWithSource.lengths, all->clCreateProgramWithSource.count, true,
                                   false);
    case FN_clCreateProgramWithBinary:
        return check_pointer_array(call, "binaries", (const void *const *)all->clCreateProgramWithBinary.binaries,
                                   all->clCreateProgramWithBinary.lengths, all->clCreateProgramWithBinary.num_devices,
                                   false, false);
    case FN_clCompileProgram:
        return check_pointer_array(call, "header_names", (const void *const *)all->clCompileProgram.header_names, NULL,
                                   all->clCompileProgram.num_headers, true, false);
    case FN_clGetProgramInfo:
        return check_binary_destinations(call);
    case FN_clEnqueueFillImage:
        return check_fill_colour(call);
    default:
        return;
    }
}
