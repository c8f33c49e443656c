// One argument index is set twice, which leaves the last argument unset.
// rules: unset-argument
// expect: rescale
// expect: \bbias\b
#include "case.h"

static const char *source = "kernel void rescale(global int *levels, int gain, int bias) {\n"
                            "    levels[get_global_id(0)] = gain * levels[get_global_id(0)] + bias;\n"
                            "}\n";

int main(void) {
    size_t count = 1000;
    int gain = 3, bias = 5;
    setup();
    cl_kernel kernel = build_kernel(source, "rescale");
    cl_mem levels = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof levels, &levels);
    clSetKernelArg(kernel, 1, sizeof gain, &gain);
    clSetKernelArg(kernel, FAULTY_OR_FIXED(1, 2), sizeof bias, &bias);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL); // <- here
    int value = int_at(levels, 10);
    clReleaseMemObject(levels);
    clReleaseKernel(kernel);
    return teardown(value == 35);
}
