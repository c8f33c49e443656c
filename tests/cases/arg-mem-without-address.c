// A buffer argument is set from the handle itself rather than from the handle's address.
// rules: kernel-argument
// expect: clSetKernelArg
// expect: add_one
// expect: \bcounts\b
#include "case.h"

static const char *source = "kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }\n";

int main(void) {
    size_t count = 1000;
    setup();
    cl_kernel kernel = build_kernel(source, "add_one");
    cl_mem counts = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), FAULTY_OR_FIXED(counts, &counts)); // <- here
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    int value = int_at(counts, 999);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    return teardown(value == 1000);
}
