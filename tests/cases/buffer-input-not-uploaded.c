// A kernel reads an input buffer that nothing has ever written.
// rules: unwritten-buffer
// expect: apply_gains
// expect: \bfactors\b
#include "case.h"

static const char *source = "kernel void apply_gains(global int *levels, global const int *factors) {\n"
                            "    levels[get_global_id(0)] *= factors[get_global_id(0)];\n"
                            "}\n";

int main(void) {
    size_t count = 1000, bytes = count * sizeof(int);
    setup();
    cl_kernel kernel = build_kernel(source, "apply_gains");
    int *gains = ramp(count);
    cl_mem levels = ramp_buffer(count);
    cl_mem factors = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, NULL, NULL);
#ifdef FIXED
    clEnqueueWriteBuffer(queue, factors, CL_TRUE, 0, bytes, gains, 0, NULL, NULL);
#endif
    clSetKernelArg(kernel, 0, sizeof levels, &levels);
    clSetKernelArg(kernel, 1, sizeof factors, &factors);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL); // <- here
    int value = int_at(levels, 30);
    clReleaseMemObject(factors);
    clReleaseMemObject(levels);
    clReleaseKernel(kernel);
    free(gains);
    return teardown(value == 900);
}
