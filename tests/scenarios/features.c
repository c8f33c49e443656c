// Optional features. Trying one that the device lacks is a warning, and returns the driver's own code.
#include "scenario.h"

#define BOGUS ((void *)0xdeadbee0)
#define PROBE(name, pattern, ...) FAULT(name, "call-failed", "warning.*" pattern, __VA_ARGS__)

// The correct forms ask the device first.
static bool device_has(cl_device_info feature) {
    cl_ulong answer[64] = {0};
    clGetDeviceInfo(device, feature, sizeof answer, answer, NULL);
    return answer[0];
}

static bool would_try(cl_device_info feature) {
    skip_unless(!device_has(feature));
    return !IS_FIXED;
}

PROBE(probe_for_pipes, "CL_INVALID_OPERATION: the device does not support pipes") {
    if (would_try(CL_DEVICE_PIPE_SUPPORT))
        clCreatePipe(context, 0, 4, 16, NULL, NULL);
}

FAULT(missing_pipe_is_used, "call-failed invalid-handle", "error.*got NULL.*clCreatePipe failed") {
    if (would_try(CL_DEVICE_PIPE_SUPPORT))
        clEnqueueUnmapMemObject(queue, clCreatePipe(context, 0, 4, 16, NULL, NULL), BOGUS, 0, NULL, NULL);
}

PROBE(probe_for_intermediate_language, "does not support .*intermediate language") {
    if (would_try(CL_DEVICE_IL_VERSION))
        clCreateProgramWithIL(context, &(cl_uint){0x07230203}, sizeof(cl_uint), NULL);
}

PROBE(probe_for_extension_format, "clCreateImage failed.*(does not support|has no format)") {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 16};
    clCreateImage(context, CL_MEM_READ_ONLY, &(cl_image_format){PICK(CL_NV21_IMG, CL_RGBA), CL_UNORM_INT8}, &shape,
                  NULL, NULL);
}

PROBE(probe_for_device_queues, "does not support queues with .*CL_QUEUE_ON_DEVICE", .needs_fake = true) {
    const cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES,
                                             CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    if (would_try(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES))
        clCreateCommandQueueWithProperties(context, device, on_device, NULL);
}

PROBE(probe_for_default_device_queue, "replaceable default queue.*statuses -59 -59") {
    if (!would_try(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES))
        return;
    cl_command_queue queues[] = {NULL, BOGUS};
    cl_int statuses[2];
    for (size_t i = 0; i < 2; i++)
        statuses[i] = clSetDefaultDeviceCommandQueue(context, device, queues[i]);
    fprintf(stderr, "statuses %d %d\n", statuses[0], statuses[1]);
}

PROBE(probe_for_partition_by_cache, "does not support this way of partitioning") {
    const cl_device_partition_property by_cache[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                                     CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, 0};
    cl_device_id parts[16];
    if (would_try(CL_DEVICE_PARTITION_AFFINITY_DOMAIN))
        clCreateSubDevices(device, by_cache, 16, parts, NULL);
}

PROBE(probe_for_built_in_kernel, "does not support one of these built-in kernels") {
    // Intel's CPU runtime has none, and crashes after the attempt.
    skip_unless(device_has(CL_DEVICE_BUILT_IN_KERNELS));
    if (!IS_FIXED)
        clCreateProgramWithBuiltInKernels(context, 1, &device, "block_motion_estimate_of_nobody", NULL);
}

PROBE(probe_for_extension_property, "does not support the property") {
    const cl_queue_properties batched[] = {CL_QUEUE_KERNEL_BATCHING_ARM, CL_TRUE, 0};
    clCreateCommandQueueWithProperties(context, device, PICK(batched, NULL), NULL);
}

FAULT(property_that_nobody_defines, "call-rejected", "error.*does the list end with 0") {
    clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){PICK(0x7a7a7a, 0), 1, 0}, NULL);
}

PROBE(probe_for_default_platform, "this loader has no default platform", .needs_fake = true) {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    setenv("FAKE_NO_DEFAULT_PLATFORM", "1", true);
    EXPECT(clCreateContext(PICK(NULL, properties), 1, &device, NULL, NULL, NULL));
}

FAULT(vendor_flag_lifts_the_size_limit, "buffer-size", "error.*the device allows from 1 to 2097152", .needs_fake = true,
      .fake = "FAKE_SMALL_ALLOCATIONS") {
    EXPECT(clCreateBuffer(context, PICK(0, 1 << 23), 4 << 20, NULL, NULL));
}

SCENARIO(host_pointer_may_be_a_description, .needs_fake = true) {
    cl_mem_ion_host_ptr description = {.ion_hostptr = map_pages(BYTES, PROT_READ | PROT_WRITE)};
    EXPECT(clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_EXT_HOST_PTR_QCOM, BYTES, &description, NULL));
}

#define WITHOUT_SVM .needs_fake = true, .fake = "FAKE_NO_SVM"

PROBE(probe_for_svm_allocation, "clSVMAlloc failed: the device does not support shared virtual memory", WITHOUT_SVM) {
    if (would_try(CL_DEVICE_SVM_CAPABILITIES))
        clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
}

PROBE(probe_for_svm_copy, "CL_INVALID_OPERATION: the device does not support shared virtual memory", WITHOUT_SVM) {
    if (would_try(CL_DEVICE_SVM_CAPABILITIES))
        clEnqueueSVMMemcpy(queue, CL_TRUE, BOGUS, BOGUS, BYTES, 0, NULL, NULL);
}

PROBE(probe_for_svm_argument, "CL_INVALID_OPERATION: the device does not support shared virtual memory", WITHOUT_SVM) {
    if (would_try(CL_DEVICE_SVM_CAPABILITIES))
        clSetKernelArgSVMPointer(sample_kernel("add_one"), 0, BOGUS);
}

SCENARIO(svm_free_does_nothing_without_svm, WITHOUT_SVM) {
    clSVMFree(context, BOGUS);
}

PROBE(svm_runs_out, "clSVMAlloc failed: the device's memory is used up", .needs_fake = true) {
    skip_unless(device_has(CL_DEVICE_SVM_CAPABILITIES));
    setenv(PICK("FAKE_NO_RESOURCES", "UNUSED"), "1", true);
    EXPECT(clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0));
}
