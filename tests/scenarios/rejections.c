// The reasons given for calls that the driver rejects. Each body is one call, whose faulty form breaks one condition.
#include "scenario.h"

static int data[COUNT];
static const size_t zero[3] = {0};
static const cl_image_format rgba = {CL_RGBA, CL_UNSIGNED_INT8};

#define REJECTED(name, pattern) FAULT(name, "call-rejected", pattern)

static cl_mem buffer_with(cl_mem_flags flags) {
    return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, BYTES, data, NULL);
}

REJECTED(host_pointer_without_flag,
         "CL_INVALID_HOST_PTR: a host_ptr is given without.*flags=CL_MEM_READ_ONLY, size=1024") {
    clCreateBuffer(context, CL_MEM_READ_ONLY, BYTES, PICK(data, NULL), NULL);
}

REJECTED(flags_exclude_each_other, "CL_MEM_WRITE_ONLY\\|CL_MEM_READ_ONLY exclude each other") {
    buffer_with(CL_MEM_READ_ONLY | PICK(CL_MEM_WRITE_ONLY, 0));
}

FAULT(sub_buffer_past_end, "buffer-overflow", "1024 bytes at offset 512 of a 1024-byte buffer") {
    sub_buffer(buffer_with(0), 512, PICK(BYTES, 512));
}

REJECTED(sub_buffer_misaligned, "offset 4 is not a multiple of the device's alignment of [0-9]+ bytes") {
    cl_uint bits;
    clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL);
    skip_unless(sub_buffer(buffer_with(0), PICK(4, bits / 8), 4) == NULL || IS_FIXED);
}

REJECTED(sub_buffer_of_sub_buffer, "is a sub-buffer itself") {
    sub_buffer(PICK(sub_buffer(buffer_with(0), 0, 512), buffer_with(0)), 0, 4);
}

REJECTED(sub_buffer_widens_access, "CL_MEM_READ_WRITE allows what buffer#1, being CL_MEM_READ_ONLY") {
    clCreateSubBuffer(buffer_with(CL_MEM_READ_ONLY), PICK(CL_MEM_READ_WRITE, 0), CL_BUFFER_CREATE_TYPE_REGION,
                      &(cl_buffer_region){0, 4}, NULL);
}

REJECTED(image_too_wide, "the size is 10000000 x 1 x 1, and CL_DEVICE_IMAGE2D_MAX_WIDTH is [0-9]+") {
    new_image(0, PICK(10000000, 16), 1, NULL);
}

REJECTED(wait_count_without_list, "num_waits is 1, but wait_list is NULL") {
    clEnqueueFillBuffer(queue, buffer_with(0), data, 4, 0, BYTES, PICK(1, 0), NULL, NULL);
}

REJECTED(null_host_pointer, "ptr is NULL") {
    READ(buffer_with(0), BYTES, PICK(NULL, data));
}

REJECTED(host_may_not_read, "buffer#1 is CL_MEM_HOST_WRITE_ONLY") {
    READ(buffer_with(PICK(CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY)), BYTES, data);
}

REJECTED(pattern_of_odd_size, "pattern_size is 12, and must be a power of two") {
    clEnqueueFillBuffer(queue, buffer_with(0), data, PICK(12, 16), 0, 960, 0, NULL, NULL);
}

REJECTED(copy_overlaps, "the 512 bytes at offset 0 overlap the 512 at offset 256") {
    cl_mem buffer = buffer_with(0);
    clEnqueueCopyBuffer(queue, buffer, buffer, 0, PICK(256, 512), 512, 0, NULL, NULL);
}

REJECTED(region_with_zero_side, "16 x 4 x 0 has a side of 0") {
    clEnqueueReadBufferRect(queue, buffer_with(0), CL_TRUE, zero, zero, (size_t[]){16, 4, PICK(0, 1)}, 0, 0, 0, 0, data,
                            0, NULL, NULL);
}

REJECTED(pitch_shorter_than_row, "buffer_row_pitch is 8, and a row has 16 bytes") {
    clEnqueueReadBufferRect(queue, buffer_with(0), CL_TRUE, zero, zero, (size_t[]){16, 4, 1}, PICK(8, 16), 0, 0, 0,
                            data, 0, NULL, NULL);
}

REJECTED(too_many_dimensions, "work_dim is 4, and must be 1, 2 or 3") {
    clEnqueueNDRangeKernel(queue, adder_for(buffer_with(0)), PICK(4, 1), NULL, &(size_t){1}, NULL, 0, NULL, NULL);
}

REJECTED(argument_index_past_end, "arg_index is 1, and kernel add_one has 1 argument,") {
    clSetKernelArg(sample_kernel("add_one"), PICK(1, 0), sizeof(cl_mem), NULL);
}

REJECTED(kernel_of_unbuilt_program, "program#1 has not been built; call clBuildProgram first") {
    clCreateKernel(PICK(program_from("kernel void add_one(void) {}"), sample_program(NULL)), "add_one", NULL);
}

REJECTED(rebuild_under_kernels, "program#1 still has 1 kernel") {
    cl_program program = sample_program(NULL);
    PICK(clRetainKernel, clReleaseKernel)(clCreateKernel(program, "add_one", NULL));
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
}

REJECTED(user_data_without_callback, "user_data is given without a callback") {
    clCreateContext(NULL, 1, &device, NULL, PICK(data, NULL), NULL);
}

REJECTED(user_event_set_twice, "the status of event#1 has been set before") {
    cl_event event = clCreateUserEvent(context, NULL);
    for (int i = 0; i < PICK(2, 1); i++)
        clSetUserEventStatus(event, CL_COMPLETE);
}

REJECTED(link_of_uncompiled_program, "inputs\\[0\\], program#1, has not been compiled") {
    cl_program program = program_from("kernel void nothing(void) {}");
    if (IS_FIXED)
        clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
    clLinkProgram(context, 0, NULL, NULL, 1, &program, NULL, NULL, NULL);
}

FAULT(stale_binary, "call-failed", "CL_INVALID_BINARY: the binary is damaged") {
    const unsigned char *binary = (const unsigned char *)data;
    if (!IS_FIXED)
        clBuildProgram(clCreateProgramWithBinary(context, 1, &device, &(size_t){BYTES}, &binary, NULL, NULL), 0, NULL,
                       NULL, NULL, NULL);
}

FAULT(command_fails_on_device, "command-failed", "kernel add_one failed on the device with CL_OUT_OF_RESOURCES",
      .needs_fake = true) {
    LAUNCH(adder_for(buffer_with(0)), COUNT);
    setenv(PICK("FAKE_FAILED_COMMANDS", "UNUSED"), "1", true);
}

FAULT(device_is_lost, "command-failed",
      "clFinish failed with CL_INVALID_COMMAND_QUEUE.*in flight:.*add_one\\(counts=buffer#1\\), enqueued at",
      .needs_fake = true) {
    LAUNCH(adder_for(buffer_with(0)), COUNT);
    setenv(PICK("FAKE_LOST_DEVICE", "UNUSED"), "1", true);
    clFinish(queue);
}

FAULT(driver_speaks_unasked, "driver-message", "the driver says: the fan has stopped", .needs_fake = true) {
    if (!IS_FIXED)
        ((void (*)(const char *))dlsym(RTLD_DEFAULT, "fake_notify"))("the fan has stopped");
}
