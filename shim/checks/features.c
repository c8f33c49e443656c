// Optional features. A program may find out that a device lacks one by trying it, so that failure is no error.
#include "checks/subjects.h"

#include "base/peek.h"
#include "checks/reasons.h"
#include "model/devices.h"

#define LACKS(condition, ...) BECAUSE(condition, "the device does not support " __VA_ARGS__)

// What CL_INVALID_OPERATION says is missing, as in appendix H of the specification. From any other function,
// that code is about the state of an object.
static const char *feature_of(enum function function) {
    switch (function) {
    case FN_clSetKernelArgSVMPointer:
    case FN_clEnqueueSVMFree:
    case FN_clEnqueueSVMMemcpy:
    case FN_clEnqueueSVMMemFill:
    case FN_clEnqueueSVMMap:
    case FN_clEnqueueSVMUnmap:
    case FN_clEnqueueSVMMigrateMem:
        return "shared virtual memory";
    case FN_clSetKernelExecInfo:
    case FN_clHostMemAllocINTEL:
    case FN_clDeviceMemAllocINTEL:
    case FN_clSharedMemAllocINTEL:
        return "this kind of shared memory";
    case FN_clCreateBufferWithProperties:
        return "buffers with these properties";
    case FN_clCreateFromEGLImageKHR:
        return "such images";
    case FN_clCreateSampler:
    case FN_clCreateSamplerWithProperties:
        return "images";
    case FN_clCreatePipe:
        return "pipes";
    case FN_clCreateProgramWithIL:
    case FN_clCreateProgramWithILKHR:
    case FN_clSetProgramSpecializationConstant:
        return "programs in an intermediate language";
    case FN_clSetProgramReleaseCallback:
        return "clean-up kernels, nor callbacks for them";
    case FN_clSetDefaultDeviceCommandQueue:
        return "a replaceable default queue on the device";
    case FN_clSetCommandQueueProperty:
        return "changing the properties of a queue";
    case FN_clSetContextDestructorCallback:
        return "callbacks for a context's end";
    case FN_clEnqueueNativeKernel:
        return "native kernels";
    case FN_clCreateContext:
    case FN_clCreateContextFromType:
        return "sharing with that graphics context";
    default:
        return NULL;
    }
}

// By the ranges that Khronos has handed out, in xml/cl.xml.
static bool is_from_extension(uint64_t name) {
    return name == CL_QUEUE_PRIORITY_KHR || name == CL_QUEUE_THROTTLE_KHR || (name >= 0x2000 && name < 0x2100) ||
           (name >= 0x4000 && name < 0x5100) || (name >= 0x10000 && name < 0x20000) ||
           (name >= 0x10000000 && name < 0x10000100);
}

// The first property that an extension defines, or 0.
static uint64_t extension_property(const struct call *call) {
    int index = CALL_PARAMETER(call, "properties");
    if (call->function == FN_clSetKernelExecInfo)
        return is_from_extension(CALL_WORD(call, "param_name")) ? CALL_WORD(call, "param_name") : 0;
    if (index == NO_PARAMETER || call->row->parameters[index].role != ROLE_PROPERTIES)
        return 0;
    for (const uint64_t *key = call_array(call, index); key && *key; key += 2)
        if (is_from_extension(*key))
            return *key;
    return 0;
}

static bool lacks_queue(struct text *why, const struct call *call) {
    cl_command_queue_properties flags = queue_flags_requested(call), supported = 0;
    cl_device_info query =
        flags & CL_QUEUE_ON_DEVICE ? CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES : CL_DEVICE_QUEUE_ON_HOST_PROPERTIES;
    bool is_malformed = flags & CL_QUEUE_ON_DEVICE ? !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
                                                   : flags & CL_QUEUE_ON_DEVICE_DEFAULT;
    if (!call->objects[1] || is_malformed || unnamed_flags(NAMES_QUEUE_FLAGS, flags))
        return false;
    DRIVER_ASK(clGetDeviceInfo, &supported, object_handle(call->objects[1]), query);
    LACKS(flags & ~(supported | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT), "queues with %s",
          value_name(NAMES_QUEUE_FLAGS, flags).text);
    return false;
}

static bool lacks_partition(const struct call *call) {
    const __auto_type args = &call->args.clCreateSubDevices;
    cl_device_partition_property wanted[2], schemes[16] = {0};
    cl_device_affinity_domain domains = 0;
    if (!peek(wanted, args->properties, sizeof wanted) || wanted[0] < CL_DEVICE_PARTITION_EQUALLY ||
        wanted[0] > CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN)
        return false;
    if (wanted[0] == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN) {
        DRIVER_ASK(clGetDeviceInfo, &domains, args->device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN);
        return wanted[1] & ~domains;
    }
    DRIVER_ASK(clGetDeviceInfo, &schemes, args->device, CL_DEVICE_PARTITION_PROPERTIES);
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (schemes[i] == wanted[0])
            return false;
    return true;
}

static bool lacks_svm(const struct call *call) {
    cl_svm_mem_flags flags = call->args.clSVMAlloc.flags;
    cl_device_svm_capabilities wanted = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    if (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
        wanted = CL_DEVICE_SVM_FINE_GRAIN_BUFFER | (flags & CL_MEM_SVM_ATOMICS ? CL_DEVICE_SVM_ATOMICS : 0);
    return call->objects[0] && wanted & ~context_svm(call->objects[0]);
}

static bool has_images(const struct object *context) {
    cl_bool supported = CL_FALSE;
    for (size_t i = 0; i < context->held_count && !supported; i++)
        DRIVER_ASK(clGetDeviceInfo, &supported, object_handle(context->held[i]), CL_DEVICE_IMAGE_SUPPORT);
    return supported;
}

static bool lacks_image(struct text *why, const struct call *call) {
    const cl_image_format *format = CALL_POINTER(call, "format");
    LACKS(call->objects[0] && !has_images(call->objects[0]), "images");
    if (call->status != CL_INVALID_OPERATION && call->status != CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
        return false;
    LACKS(format &&
              (is_from_extension(format->image_channel_order) || is_from_extension(format->image_channel_data_type)),
          "that extension's image format");
    // PoCL gives the same code for some mistakes.
    LOCAL_TEXT(mistake, 1024);
    LACKS(call->status == CL_INVALID_OPERATION && !reason_in_memory_creation(&mistake, call), "such images");
    return false;
}

static bool add_missing_feature(struct text *why, const struct call *call) {
    cl_int status = call->status;
    BECAUSE(status == CL_INVALID_PLATFORM && call->row->result_kinds == KIND(CONTEXT) &&
                !CALL_POINTER(call, "properties"),
            "this loader has no default platform; give CL_CONTEXT_PLATFORM");
    LACKS(status == CL_INVALID_OPERATION && feature_of(call->function), "%s", feature_of(call->function));
    LACKS(status == CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "%s", feature_of(FN_clCreateContext));
    LACKS(call->function == FN_clSVMAlloc && lacks_svm(call), "shared virtual memory of this kind");
    LACKS(call->function == FN_clCreateCommandBufferKHR && status == CL_INCOMPATIBLE_COMMAND_QUEUE_KHR,
          "command buffers for such a queue");
    if (creates_image(call->function) && lacks_image(why, call))
        return true;
    if (status != CL_INVALID_VALUE && status != CL_INVALID_PROPERTY && status != CL_INVALID_QUEUE_PROPERTIES)
        return false;
    LACKS(extension_property(call), "the property %s, or that value for it",
          value_name(NAMES_CONSTANT, extension_property(call)).text);
    LACKS(call->function == FN_clCreateSubDevices && lacks_partition(call), "this way of partitioning");
    LACKS(call->function == FN_clCreateProgramWithBuiltInKernels && CALL_POINTER(call, "kernel_names") &&
              CALL_POINTER(call, "devices") && CALL_WORD(call, "num_devices"),
          "one of these built-in kernels; CL_DEVICE_BUILT_IN_KERNELS lists those that it has");
    LACKS(CALL_POINTER(call, "il") && CALL_WORD(call, "length"),
          "that module's intermediate language or version, or the module is damaged; see CL_DEVICE_IL_VERSION");
    return call->row->result_kinds == KIND(QUEUE) && lacks_queue(why, call);
}

bool explain_missing_feature(struct call *call) {
    LOCAL_TEXT(why, 512);
    if (!add_missing_feature(&why, call))
        return false;
    bool returns_code = call->row->returns_status || call->row->roles.status_out;
    struct finding *finding =
        call_finding_about(call, RULE_CALL_FAILED, call->status, "%s failed%s%s: %s", call->row->name,
                           returns_code ? " with " : "", returns_code ? status_name(call->status).text : "", why.data);
    if (call->driver_message)
        finding_note(finding, "driver", "%s", call->driver_message);
    // The call is not marked as reported: to go on and use what it did not make is an error of its own.
    finding_close(finding);
    return true;
}

bool has_no_valid_value(const struct call *call, int index) {
    const __auto_type args = &call->args.clSetDefaultDeviceCommandQueue;
    cl_device_device_enqueue_capabilities capabilities = 0;
    return call->function == FN_clSetDefaultDeviceCommandQueue &&
           index == PARAMETER_INDEX(clSetDefaultDeviceCommandQueue, queue) &&
           call->objects[PARAMETER_INDEX(clSetDefaultDeviceCommandQueue, device)] &&
           DRIVER_ASK(clGetDeviceInfo, &capabilities, args->device, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES) &&
           !(capabilities & CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
}
