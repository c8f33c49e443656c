// Kernel arguments and work sizes.
#include "scenario.h"

FAULT(double_for_float, "kernel-argument",
      "argument 1 \\(float factor\\) of kernel scale takes 4 bytes, but arg_size is 8") {
    PICK(double, float) factor = 2;
    SET(sample_kernel("scale"), 1, factor);
}

FAULT(buffer_for_float, "kernel-argument", "float factor.*takes a value, but is given buffer#1") {
    PICK(cl_mem, cl_float) value = PICK(ramp_buffer(1), 5);
    SET(sample_kernel("scale"), 1, value);
}

FAULT(buffer_for_long, "handle-as-value", "warning.*long offset.*takes a value, but is given buffer#1") {
    PICK(cl_mem, cl_long) value = PICK(ramp_buffer(1), 5);
    SET(sample_kernel("scale"), 2, value);
}

SCENARIO(handle_kept_as_a_tag_need_not_stay_alive) {
    cl_kernel kernel =
        build_kernel("typedef ulong tag; kernel void stamp(global int *out, tag of) { *out = of != 0; }", "stamp");
    cl_mem out = ramp_buffer(1), tagged = ramp_buffer(1);
    SET(kernel, 0, out);
    SET(kernel, 1, tagged);
    clReleaseMemObject(tagged);
    EXPECT(LAUNCH(kernel, 1) == CL_SUCCESS && int_at(out, 0) == 1);
}

static bool is_opencl_3_1(void) {
    cl_version version = 0;
    clGetPlatformInfo(platform, CL_PLATFORM_NUMERIC_VERSION, sizeof version, &version, NULL);
    return version >= CL_MAKE_VERSION(3, 1, 0);
}

FAULT(local_size_of_zero, "kernel-argument", "local int\\* scratch.*must not be 0 before OpenCL 3.1") {
    skip_unless(!is_opencl_3_1());
    clSetKernelArg(sample_kernel("mirror"), 1, PICK(0, 4), NULL);
}

SCENARIO(local_size_may_be_zero_in_opencl_3_1, .needs_fake = true, .fake = "FAKE_OPENCL_3_1") {
    EXPECT(is_opencl_3_1() && clSetKernelArg(sample_kernel("mirror"), 1, 0, NULL) == CL_SUCCESS);
}

SCENARIO(null_buffer_needs_no_size_where_the_driver_agrees, .needs_fake = true, .fake = "FAKE_OPENCL_3_1") {
    EXPECT(clSetKernelArg(sample_kernel("add_one"), 0, 0, NULL) == CL_SUCCESS);
}

// The driver overstates what the kernel needs, so only its own verdict counts.
FAULT(local_memory_at_the_limit, "local-memory", "error.*1 bytes are declared.*driver returned CL_OUT_OF_RESOURCES",
      .needs_fake = true, .fake = "FAKE_GPU") {
    cl_ulong limit;
    // It does keep a byte for itself.
    skip_unless(!platform_is("NVIDIA CUDA"));
    clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof limit, &limit, NULL);
    setenv("FAKE_OVERSTATED_LOCAL_MEMORY", "1", true);
    cl_kernel kernel = sample_kernel("mirror");
    cl_mem cells = ramp_buffer(COUNT);
    SET(kernel, 0, cells);
    clSetKernelArg(kernel, 1, limit, NULL);
    setenv(PICK("FAKE_NO_RESOURCES", "UNUSED"), "1", true);
    EXPECT(LAUNCH(kernel, COUNT) == CL_SUCCESS);
}

FAULT(uneven_groups_are_not_blamed_for_another_failure, "call-failed", "warning.*CL_OUT_OF_RESOURCES",
      .needs_fake = true) {
    cl_kernel kernel = adder_for(ramp_buffer(COUNT));
    setenv(PICK("FAKE_NO_RESOURCES", "UNUSED"), "1", true);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){PICK(12, 16)}, &(size_t){8}, 0, NULL, NULL);
}

FAULT(array_for_buffer, "kernel-argument", "takes a handle of 8 bytes, but arg_size is 1024.*create a buffer") {
    PICK(int value[COUNT] = {1}, cl_mem value = NULL);
    EXPECT(SET(sample_kernel("add_one"), 0, value) == CL_SUCCESS);
}

FAULT(host_pointer_for_buffer, "invalid-handle",
      "counts\\) of kernel add_one, but got 0x[0-9a-f]+, a host address in a 1024-byte heap block") {
    void *values = ramp(COUNT), *value = PICK(values, ramp_buffer(COUNT));
    SET(sample_kernel("add_one"), 0, value);
    free(values);
}

FAULT(buffer_for_local, "kernel-argument", "local int\\* scratch.*takes a size and a NULL") {
    clSetKernelArg(sample_kernel("mirror"), 1, sizeof(cl_mem), PICK(&(cl_mem){ramp_buffer(1)}, NULL));
}

FAULT(buffer_for_image, "invalid-handle", "needs an image for argument 1 .*picture.* but got buffer#1") {
    cl_mem picture = PICK(ramp_buffer(COUNT), new_image(0, 4, 4, NULL));
    SET(sample_kernel("first_pixel"), 1, picture);
}

FAULT(image_for_sampler, "invalid-handle", "needs a sampler for argument 2") {
    void *sampler =
        PICK(new_image(0, 4, 4, NULL), clCreateSampler(context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL));
    SET(sample_kernel("first_pixel"), 2, sampler);
}

FAULT(write_only_image_read, "kernel-argument", "may be read, but image#1 is CL_MEM_WRITE_ONLY") {
    cl_mem picture = new_image(PICK(CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY), 4, 4, NULL);
    SET(sample_kernel("first_pixel"), 1, picture);
}

FAULT(buffer_as_shared_pointer, "shared-pointer", "which is buffer#1") {
    int *values = shared_ints(COUNT);
    clSetKernelArgSVMPointer(sample_kernel("add_one"), 0, PICK(ramp_buffer(1), values + 16));
}

FAULT(unset_without_signature, "unset-argument",
      "argument 0 of kernel answer was never set.*no signature.*not built from source", .needs_fake = true) {
    cl_program original = program_from("kernel void answer(global int *out) { *out = 42; }");
    cl_mem out = ramp_buffer(1);
    setenv("FAKE_NO_SIGNATURES", "1", true);
    clBuildProgram(original, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program_from_binary(original, "-w"), "answer", NULL);
    if (IS_FIXED)
        SET(kernel, 0, out);
    EXPECT(LAUNCH(kernel, 1) == CL_SUCCESS && int_at(out, 0) == 42);
}

static void *set_other_buffer(void *kernel) {
    cl_mem buffer = ramp_buffer(COUNT);
    SET(kernel, 0, buffer);
    return NULL;
}

FAULT(argument_replaced_by_other_thread, "argument-race", "another thread replaced argument 0") {
    cl_kernel kernel = adder_for(ramp_buffer(COUNT));
    run_on_thread(set_other_buffer, PICK(kernel, sample_kernel("add_one")));
    LAUNCH(kernel, COUNT);
}

static void *set_and_launch(void *kernel) {
    set_other_buffer(kernel);
    LAUNCH(kernel, COUNT);
    return NULL;
}

FAULT(argument_replaced_long_before_the_launch, "argument-race", "another thread replaced argument 0") {
    cl_kernel kernel = PICK(adder_for(ramp_buffer(COUNT)), sample_kernel("add_one"));
    run_on_thread(set_and_launch, kernel);
    run_on_thread(set_and_launch, kernel);
    EXPECT(LAUNCH(kernel, COUNT) == CL_SUCCESS);
}

FAULT(argument_replaced_between_launches, "shared-kernel",
      "replaced argument 0 .* since this thread last launched it") {
    cl_mem own = ramp_buffer(COUNT);
    cl_kernel kernel = adder_for(own);
    LAUNCH(kernel, COUNT);
    run_on_thread(set_and_launch, kernel);
    if (IS_FIXED)
        SET(kernel, 0, own);
    LAUNCH(kernel, COUNT);
}

SCENARIO(tiny_float_is_no_integer) {
    float factor = 1e-43F;
    EXPECT(SET(sample_kernel("scale"), 1, factor) == CL_SUCCESS);
}

FAULT(required_group_size, "work-size", "local size 16, but the kernel's reqd_work_group_size is 8 x 1 x 1") {
    cl_kernel kernel = sample_kernel("by_eights");
    cl_mem counts = ramp_buffer(COUNT);
    SET(kernel, 0, counts);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){PICK(16, 8)}, 0, NULL, NULL);
}

FAULT(table_over_constant_limit, "constant-memory",
      "constant int\\* table.*-byte buffer, and the device allows [0-9]+ bytes") {
    cl_ulong limit;
    clGetDeviceInfo(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof limit, &limit, NULL);
    skip_unless(limit < 1 << 26);
    cl_kernel kernel = sample_kernel("look_up");
    cl_mem out = ramp_buffer(1), table = ramp_buffer(limit / sizeof(int) + PICK(1, 0));
    SET(kernel, 0, out);
    SET(kernel, 1, table);
    LAUNCH(kernel, 1);
}

SCENARIO(kernel_may_divide_by_zero) {
    cl_kernel kernel = sample_kernel("divide");
    cl_mem counts = ramp_buffer(COUNT);
    int zero = 0;
    SET(kernel, 0, counts);
    SET(kernel, 1, zero);
    EXPECT(LAUNCH(kernel, 1) == CL_SUCCESS && clFinish(queue) == CL_SUCCESS);
}

SCENARIO(clone_keeps_its_arguments) {
    cl_mem counts = ramp_buffer(COUNT);
    cl_kernel original = adder_for(counts), clone = clCloneKernel(original, NULL);
    clReleaseKernel(original);
    EXPECT(LAUNCH(clone, COUNT) == CL_SUCCESS && int_at(counts, 7) == 8);
}
