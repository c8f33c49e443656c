// A kernel is given a buffer that belongs to a different context.
// rules: wrong-context
// expect: add_one
// expect: \bcounts\b
#include "case.h"

static const char *source = "kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }\n";

int main(void) {
    size_t count = 1000;
    setup();
    cl_context second = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_kernel kernel = build_kernel(source, "add_one");
    int *values = ramp(count);
    cl_context owner = FAULTY_OR_FIXED(second, context);
    cl_mem counts = clCreateBuffer(owner, CL_MEM_COPY_HOST_PTR, count * sizeof(int), values, NULL);
    clSetKernelArg(kernel, 0, sizeof counts, &counts); // <- here
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    clFinish(queue);
    int value = int_at(counts, 999);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    clReleaseContext(second);
    free(values);
    return teardown(value == 1000);
}
