// A kernel is launched on a buffer that is still mapped for writing.
// rules: mapped-buffer
// expect: add_one
// expect: \bcounts\b
#include "case.h"

static const char *source = "kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }\n";

int main(void) {
    size_t count = 1000;
    setup();
    cl_kernel kernel = build_kernel(source, "add_one");
    cl_mem counts = ramp_buffer(count);
    int *view = clEnqueueMapBuffer(queue, counts, CL_TRUE, CL_MAP_WRITE, 0, count * sizeof(int), 0, NULL, NULL, NULL);
    view[0] = 41;
#ifdef FIXED
    clEnqueueUnmapMemObject(queue, counts, view, 0, NULL, NULL);
#endif
    clSetKernelArg(kernel, 0, sizeof counts, &counts);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL); // <- here
#ifndef FIXED
    clEnqueueUnmapMemObject(queue, counts, view, 0, NULL, NULL);
#endif
    int value = int_at(counts, 0);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    return teardown(value == 42);
}
