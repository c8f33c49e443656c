// A buffer is released after it is set as an argument but before the kernel is enqueued.
// rules: released-handle
// expect: apply_gains
// expect: \bfactors\b
#include "case.h"

static const char *source = "kernel void apply_gains(global int *levels, global const int *factors) {\n"
                            "    levels[get_global_id(0)] *= factors[get_global_id(0)];\n"
                            "}\n";

int main(void) {
    size_t count = 1000;
    setup();
    cl_kernel kernel = build_kernel(source, "apply_gains");
    cl_mem levels = ramp_buffer(count), factors = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof levels, &levels);
    clSetKernelArg(kernel, 1, sizeof factors, &factors);
#ifndef FIXED
    clReleaseMemObject(factors);
#endif
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL); // <- here
#ifdef FIXED
    clReleaseMemObject(factors);
#endif
    int value = int_at(levels, 30);
    clReleaseMemObject(levels);
    clReleaseKernel(kernel);
    return teardown(value == 900);
}
