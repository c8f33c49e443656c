// The memory behind a CL_MEM_USE_HOST_PTR buffer is freed while the buffer is still in use.
// rules: host-in-use
// expect: USE_HOST_PTR|clCreateBuffer
// expect: \b6000\b
#include "case.h"

static const char *source = "kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }\n";

static cl_mem make_counts(size_t count) {
    int *values = ramp(count);
    cl_mem_flags flags = FAULTY_OR_FIXED(CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR);
    cl_mem buffer = clCreateBuffer(context, flags, count * sizeof *values, values, NULL);
    free(values); // <- here
    return buffer;
}

int main(void) {
    size_t count = 1500;
    setup();
    cl_kernel kernel = build_kernel(source, "add_one");
    cl_mem counts = make_counts(count);
    clSetKernelArg(kernel, 0, sizeof counts, &counts);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    int value = int_at(counts, 1);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    return teardown(value == 2);
}
