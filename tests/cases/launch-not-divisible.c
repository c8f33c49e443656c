// The global size is not a multiple of the local size, so the kernel never runs.
// rules: work-size
// expect: add_one
// expect: \b1500\b
// expect: \b64\b
#include "case.h"

static const char *source = "kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }\n";

int main(void) {
    size_t count = 1500, group = FAULTY_OR_FIXED(64, 60);
    setup();
    cl_kernel kernel = build_kernel(source, "add_one");
    cl_mem counts = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof counts, &counts);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &group, 0, NULL, NULL); // <- here
    int value = int_at(counts, 1499);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    return teardown(value == 1500);
}
