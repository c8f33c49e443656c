// A stencil reads its left neighbour without an edge test, so the first work-item reads before the buffer.
// rules: kernel-out-of-bounds
// expect: differences
// expect: \bsamples\b
#include "case.h"

static const char *source = "kernel void differences(global const int *samples, global int *steps) {\n"
                            "    int i = get_global_id(0);\n"
                            "    steps[i] = samples[i] - samples[" FAULTY_OR_FIXED("i - 1", "max(i - 1, 0)") "];\n"
                                                                                                             "}\n";

int main(void) {
    size_t count = 1024;
    setup();
    cl_kernel kernel = build_kernel(source, "differences");
    cl_mem samples = ramp_buffer(count), steps = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof samples, &samples);
    clSetKernelArg(kernel, 1, sizeof steps, &steps);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL); // <- here
    int right = int_at(steps, 0) == 0 && int_at(steps, 500) == 1;
    clReleaseMemObject(steps);
    clReleaseMemObject(samples);
    clReleaseKernel(kernel);
    return teardown(right);
}
