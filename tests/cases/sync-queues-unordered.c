// A second queue reads a buffer with no event ordering it after the kernel that writes it on the first.
// rules: unordered-commands
// expect: clEnqueueReadBuffer
// expect: add_one
#include "case.h"

static const char *source = "kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }\n";

int main(void) {
    size_t count = 1000;
    int first = -1;
    cl_event done;
    setup();
    cl_command_queue transfers = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = build_kernel(source, "add_one");
    cl_mem counts = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof counts, &counts);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, &done);
    clFlush(queue);
    cl_uint waits = FAULTY_OR_FIXED(0, 1);
    const cl_event *list = waits ? &done : NULL;
    clEnqueueReadBuffer(transfers, counts, CL_TRUE, 0, sizeof first, &first, waits, list, NULL); // <- here
    clFinish(queue);
    clReleaseEvent(done);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(transfers);
    return teardown(first == 1);
}
