// A kernel stores into a buffer that was created CL_MEM_READ_ONLY.
// rules: read-only-written
// expect: add_one
// expect: \bcounts\b
// expect: CL_MEM_READ_ONLY
#include "case.h"

static const char *source = "kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }\n";

int main(void) {
    size_t count = 1000;
    cl_mem_flags access = FAULTY_OR_FIXED(CL_MEM_READ_ONLY, CL_MEM_READ_WRITE);
    setup();
    cl_kernel kernel = build_kernel(source, "add_one");
    int *values = ramp(count);
    cl_mem counts = clCreateBuffer(context, access | CL_MEM_COPY_HOST_PTR, count * sizeof(int), values, NULL);
    clSetKernelArg(kernel, 0, sizeof counts, &counts);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL); // <- here
    int value = int_at(counts, 999);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    free(values);
    return teardown(value == 1000);
}
