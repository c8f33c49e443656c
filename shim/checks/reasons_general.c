// Conditions that follow from parameters' roles, and those of contexts, queues, samplers and events.
#include "checks/reasons.h"

#include "base/peek.h"
#include "model/devices.h"

static const struct object *differing(const struct object *object, const struct object **first) {
    if (!object || !object->context)
        return NULL;
    if (!*first)
        *first = object;
    return (*first)->context == object->context ? NULL : object;
}

const struct object *object_of_other_context(const struct call *call, const struct object **first) {
    const struct object *other = *first = NULL;
    for (int i = 0; i < call->row->parameter_count && !other; i++) {
        enum role role = call->row->parameters[i].role;
        const uint64_t *handles = role == ROLE_HANDLES || role == ROLE_WAIT_LIST ? call_array(call, i) : NULL;
        other = differing(call->objects[i], first);
        for (size_t j = 0; handles && j < call_count(call, i) && !other; j++)
            other = differing(object_find((void *)handles[j]), first);
    }
    return other;
}

static bool may_be_null(const struct call *call, const struct parameter *parameter) {
    static const char *const optional[] = {"lengths",         "binary_status",  "global_offset", "local_size",
                                           "options",         "sizes",          "slice_pitch",   "old_properties",
                                           "num_devices_ret", "num_kernels_ret"};
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (strcmp(parameter->name, optional[i]) == 0)
            return call->function != FN_clCreateProgramWithBinary || i > 0;
    return parameter->role == ROLE_PROPERTIES || parameter->role == ROLE_STATUS_OUT ||
           (parameter->role == ROLE_EVENT_OUT && call->function != FN_clEnqueueMarker);
}

static bool reason_in_parameter(struct text *why, const struct call *call, int index) {
    const struct parameter *parameter = &call->row->parameters[index];
    const char *name = parameter->name, *count_name = parameter[parameter->count_distance].name;
    uint64_t word = call->args.words[index], count = call_count(call, index);
    if (parameter->role == ROLE_NAMED && parameter->names > NAMES_EXECUTION_STATUS)
        BECAUSE(unnamed_flags(parameter->names, word), "%s has the unknown bits %#lx", name,
                unnamed_flags(parameter->names, word));
    if (parameter->role == ROLE_CALLBACK) {
        BECAUSE(!word && call->row->kind == FUNCTION_OTHER, "the callback is NULL");
        BECAUSE(!word && call->args.words[index + 1] && call->row->kind != FUNCTION_ENQUEUE,
                "user_data is given without a callback");
    }
    if (parameter->role == ROLE_ADDRESS && call->row->kind == FUNCTION_ENQUEUE)
        BECAUSE(!word && strcmp(name, "user_data") != 0, "%s is NULL", name);
    if (parameter->role == ROLE_WORK_SIZES)
        BECAUSE(count < 1 || count > 3, "work_dim is %lu, and must be 1, 2 or 3", count);
    if (parameter->role <= ROLE_HANDLE || may_be_null(call, parameter))
        return false;
    BECAUSE(!word && !parameter->count_distance, "%s is NULL", name);
    BECAUSE(!word && count, "%s is %lu, but %s is NULL", count_name, count, name);
    BECAUSE(word && parameter->count_distance && !count, "%s is given, but %s is 0", name, count_name);
    bool may_be_empty = parameter->role == ROLE_WAIT_LIST || call->row->kind == FUNCTION_BUILD ||
                        call->function == FN_clEnqueueNativeKernel;
    BECAUSE(!word && !may_be_empty && call->status == CL_INVALID_VALUE, "%s is NULL and %s is 0", name, count_name);
    return false;
}

bool reason_in_parameters(struct text *why, const struct call *call) {
    for (int i = 0; i < call->row->parameter_count; i++)
        if (reason_in_parameter(why, call, i))
            return true;
    const struct object *context = call_context(call);
    for (int i = 0; context && call->status == CL_INVALID_DEVICE && i < call->row->parameter_count; i++) {
        const struct parameter *parameter = &call->row->parameters[i];
        const uint64_t *handles = parameter->role == ROLE_HANDLE ? &call->args.words[i] : call_array(call, i);
        for (size_t j = 0; parameter->kinds == KIND(DEVICE) && handles &&
                           j < (parameter->role == ROLE_HANDLE ? 1 : call_count(call, i));
             j++) {
            const struct object *device = object_find((void *)handles[j]);
            BECAUSE(device && !context_has_device(context, device), "%s (%s) is not a device of %s",
                    object_name(device).text, device->device.name->text, object_name(context).text);
        }
    }
    return false;
}

// `known` ends with 0.
static bool reason_in_properties(struct text *why, const uint64_t *list, const uint64_t *known) {
    for (const uint64_t *key = list; key && *key; key += 2) {
        const uint64_t *match = known;
        while (*match && *match != *key)
            match++;
        BECAUSE(!*match, "the property %s is not one that this driver takes here; does the list end with 0?",
                value_name(NAMES_CONSTANT, *key).text);
        for (const uint64_t *earlier = list; earlier < key; earlier += 2)
            BECAUSE(*earlier == *key, "the property %s is given twice", value_name(NAMES_CONSTANT, *key).text);
    }
    return false;
}

static bool reason_in_context(struct text *why, const struct call *call) {
    const __auto_type args = &call->args.clCreateContext;
    for (size_t i = 1; call->function == FN_clCreateContext && args->devices && i < args->num_devices; i++) {
        const struct object *first = object_find(args->devices[0]), *device = object_find(args->devices[i]);
        BECAUSE(first && device && first->platform != device->platform, "%s and %s are on different platforms",
                first->device.name->text, device->device.name->text);
    }
    BECAUSE(call->status == CL_INVALID_DEVICE_TYPE, "the device type is %s",
            value_name(NAMES_DEVICE_TYPE, call->args.words[1]).text);
    BECAUSE(call->status == CL_DEVICE_NOT_AVAILABLE, "the device exists but cannot be used now");
    return reason_in_properties(why, call_array(call, 0),
                                (const uint64_t[]){CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC, 0});
}

static bool reason_in_queue(struct text *why, const struct call *call) {
    cl_command_queue_properties flags = queue_flags_requested(call);
    BECAUSE(flags & CL_QUEUE_ON_DEVICE && !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
            "a queue on the device must be out of order");
    BECAUSE(flags & CL_QUEUE_ON_DEVICE_DEFAULT && !(flags & CL_QUEUE_ON_DEVICE),
            "CL_QUEUE_ON_DEVICE_DEFAULT needs CL_QUEUE_ON_DEVICE");
    return call->function != FN_clCreateCommandQueue &&
           reason_in_properties(why, CALL_POINTER(call, "properties"),
                                (const uint64_t[]){CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE, 0});
}

static bool reason_in_sampler(struct text *why, const struct call *call) {
    if (call->function != FN_clCreateSampler)
        return reason_in_properties(
            why, CALL_POINTER(call, "properties"),
            (const uint64_t[]){CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE, 0});
    const __auto_type args = &call->args.clCreateSampler;
    BECAUSE(args->addressing_mode < CL_ADDRESS_NONE || args->addressing_mode > CL_ADDRESS_MIRRORED_REPEAT,
            "addressing_mode is not a CL_ADDRESS_ constant");
    BECAUSE(args->filter_mode != CL_FILTER_NEAREST && args->filter_mode != CL_FILTER_LINEAR,
            "filter_mode is not a CL_FILTER_ constant");
    BECAUSE(!args->normalized_coords && args->addressing_mode >= CL_ADDRESS_REPEAT,
            "repeating needs normalized coordinates");
    return false;
}

static bool reason_in_partition(struct text *why, const struct call *call) {
    const __auto_type args = &call->args.clCreateSubDevices;
    cl_uint most = 0, units = 0;
    cl_device_partition_property scheme[2] = {0};
    DRIVER_ASK(clGetDeviceInfo, &most, args->device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES);
    DRIVER_ASK(clGetDeviceInfo, &units, args->device, CL_DEVICE_MAX_COMPUTE_UNITS);
    BECAUSE(!peek(scheme, args->properties, sizeof scheme), "there is no list of properties");
    BECAUSE(most < 2, "the device cannot be partitioned");
    BECAUSE(scheme[0] == CL_DEVICE_PARTITION_EQUALLY && scheme[1] > 0 && units / scheme[1] > args->num_devices,
            "that makes %ld sub-devices, and there is room for %u", units / scheme[1], args->num_devices);
    BECAUSE(true, "%s with %ld does not suit a device with %u compute units and at most %u sub-devices",
            value_name(NAMES_CONSTANT, scheme[0]).text, scheme[1], units, most);
}

static bool reason_in_event(struct text *why, const struct call *call) {
    const struct object *event = call->objects[0];
    cl_int status = call->args.clSetUserEventStatus.status;
    if (call->function == FN_clSetEventCallback)
        BECAUSE(status < CL_COMPLETE || status > CL_SUBMITTED,
                "a callback is for CL_SUBMITTED, CL_RUNNING or CL_COMPLETE, not %d", status);
    if (call->function != FN_clSetUserEventStatus || !event)
        return false;
    BECAUSE(!event->event.is_user, "%s is a command's event, not a user event", object_name(event).text);
    BECAUSE(status > CL_COMPLETE, "the status must be CL_COMPLETE or negative, not %d", status);
    BECAUSE(call->status == CL_INVALID_OPERATION, "the status of %s has been set before", object_name(event).text);
    return false;
}

bool reason_in_setup(struct text *why, const struct call *call) {
    if (call->row->result_kinds == KIND(CONTEXT)   ? reason_in_context(why, call)
        : call->row->result_kinds == KIND(QUEUE)   ? reason_in_queue(why, call)
        : call->row->result_kinds == KIND(SAMPLER) ? reason_in_sampler(why, call)
        : call->function == FN_clCreateSubDevices  ? reason_in_partition(why, call)
                                                   : reason_in_event(why, call))
        return true;
    const struct object *context = call_context(call);
    BECAUSE(call->status == CL_OUT_OF_HOST_MEMORY, "the driver ran out of host memory");
    BECAUSE(call->status == CL_INVALID_COMMAND_QUEUE && call->queue && call->queue->queue.flags & CL_QUEUE_ON_DEVICE,
            "%s is a queue on the device, which only kernels can use", object_name(call->queue).text);
    BECAUSE(call->status == CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "the device's memory is used up; the program's buffers hold %lu bytes",
            context ? context->as_context.memory_in_use : 0);
    BECAUSE(call->status == CL_OUT_OF_RESOURCES, "the device lacks registers, memory or another resource for it");
    BECAUSE(call->status == CL_INVALID_OPERATION,
            "the device does not support this, or not in the object's present state");
    return false;
}
