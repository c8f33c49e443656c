// Calls with nothing to do: valid ones get no finding, and those that fail get a warning.
#include "scenario.h"

static int data[COUNT];

#define EMPTY(name, pattern, ...) FAULT(name, "empty-call", "warning.*" pattern, __VA_ARGS__)

#define OF_NULL(function, object, code) \
    EMPTY(function##_of_null, #function " is given NULL.*returned " #code) { \
        EXPECT(function(PICK(NULL, object)) == CL_SUCCESS); \
    }

OF_NULL(clReleaseMemObject, ramp_buffer(1), CL_INVALID_MEM_OBJECT)
OF_NULL(clRetainMemObject, ramp_buffer(1), CL_INVALID_MEM_OBJECT)
OF_NULL(clReleaseDevice, device, CL_INVALID_DEVICE)
OF_NULL(clRetainContext, context, CL_INVALID_CONTEXT)
OF_NULL(clReleaseCommandQueue, new_queue(0), CL_INVALID_COMMAND_QUEUE)
OF_NULL(clReleaseProgram, sample_program(NULL), CL_INVALID_PROGRAM)
OF_NULL(clReleaseKernel, sample_kernel("add_one"), CL_INVALID_KERNEL)
OF_NULL(clRetainEvent, clCreateUserEvent(context, NULL), CL_INVALID_EVENT)

EMPTY(wait_for_no_events, "clWaitForEvents is given no events.*CL_INVALID_VALUE") {
    cl_event event;
    clEnqueueMarkerWithWaitList(queue, 0, NULL, &event);
    clWaitForEvents(PICK(0, 1), &event);
}

EMPTY(write_of_no_bytes_to_no_buffer, "clEnqueueWriteBuffer is given a size of 0.*CL_INVALID_MEM_OBJECT") {
    WRITE(PICK(NULL, ramp_buffer(COUNT)), PICK(0, BYTES), data);
}

EMPTY(read_into_empty_vector, "clEnqueueReadBuffer is given a size of 0.*driver returned CL_INVALID_VALUE") {
    skip_unless(READ(ramp_buffer(COUNT), PICK(0, BYTES), PICK(NULL, data)) != CL_SUCCESS || IS_FIXED);
}

EMPTY(unmap_of_null, "clEnqueueUnmapMemObject is given NULL") {
    cl_mem buffer = ramp_buffer(COUNT);
    UNMAP(buffer, PICK(NULL, MAP(buffer, CL_MAP_READ)));
}

FAULT(unmap_of_null_leaves_a_mapping, "bad-unmap", "error.*mapped: 0x") {
    cl_mem buffer = ramp_buffer(COUNT);
    void *view = MAP(buffer, CL_MAP_READ);
    UNMAP(buffer, PICK(NULL, view));
}

EMPTY(empty_launch_on_old_device, "no work-items.*CL_INVALID_GLOBAL_WORK_SIZE", .needs_fake = true,
      .fake = "FAKE_NO_EMPTY_LAUNCHES") {
    LAUNCH(adder_for(ramp_buffer(COUNT)), PICK(0, COUNT));
}

static void launch_no_rows(cl_command_queue on, cl_kernel kernel, const size_t *local) {
    skip_unless(clEnqueueNDRangeKernel(on, kernel, 2, NULL, (size_t[]){COUNT, 0}, local, 0, NULL, NULL) !=
                CL_INVALID_GLOBAL_WORK_SIZE);
}

SCENARIO(empty_launch_overruns_nothing) {
    static _Alignas(4096) int placeholder[1];
    cl_mem cells = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof placeholder, placeholder, NULL);
    cl_kernel kernel = sample_kernel("mirror");
    SET(kernel, 0, cells);
    clSetKernelArg(kernel, 1, sizeof(int), NULL);
    launch_no_rows(queue, kernel, (size_t[]){8, 1});
}

SCENARIO(empty_launch_uses_no_buffer) {
    cl_mem mapped = ramp_buffer(COUNT), unwritten = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    void *view = MAP(mapped, CL_MAP_WRITE);
    launch_no_rows(queue, adder_for(mapped), NULL);
    launch_no_rows(queue, adder_for(unwritten), NULL);
    UNMAP(mapped, view);
}

SCENARIO(empty_launch_races_with_nothing) {
    cl_command_queue other = new_queue(0);
    cl_mem counts = ramp_buffer(COUNT);
    launch_no_rows(other, adder_for(counts), NULL);
    WRITE_LATER(counts, BYTES, data, NULL);
    launch_no_rows(other, adder_for(counts), NULL);
    clFinish(other);
}

FAULT(empty_launch_fills_no_buffer, "unwritten-buffer", "clEnqueueReadBuffer reads buffer#1") {
    cl_mem cells = clCreateBuffer(context, 0, BYTES, NULL, NULL);
    cl_kernel kernel = with_buffer_and("store_spread", cells, 1);
    PICK(launch_no_rows(queue, kernel, NULL), LAUNCH(kernel, COUNT));
    READ(cells, BYTES, data);
}

FAULT(finish_of_no_queue_in_clean_up, "empty-call", "warning.*clFinish is given NULL") {
    clFinish(PICK(NULL, queue));
}

FAULT(finish_of_no_queue_with_work_pending, "invalid-handle", "error.*clFinish needs a command queue") {
    LAUNCH(adder_for(ramp_buffer(COUNT)), COUNT);
    clFinish(PICK(NULL, queue));
}
