// An int is passed for a float parameter, and its bits are read as a number next to zero.
// rules: integer-as-float
// expect: amplify
// expect: \bgain\b
#include "case.h"

static const char *source = "kernel void amplify(global int *levels, float gain) {\n"
                            "    levels[get_global_id(0)] = (int)(gain * levels[get_global_id(0)]);\n"
                            "}\n";

int main(void) {
    size_t count = 1000;
    FAULTY_OR_FIXED(cl_int, cl_float) factor = 3;
    setup();
    cl_kernel kernel = build_kernel(source, "amplify");
    cl_mem levels = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof levels, &levels);
    clSetKernelArg(kernel, 1, sizeof factor, &factor); // <- here
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    int value = int_at(levels, 10);
    clReleaseMemObject(levels);
    clReleaseKernel(kernel);
    return teardown(value == 30);
}
