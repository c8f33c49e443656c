// The kernel's guard lets one work-item too many through, and it stores just past the buffer.
// rules: kernel-out-of-bounds
// expect: store_squares
// expect: \bresults\b
// expect: \b6000\b
#include "case.h"

static const char *source = "kernel void store_squares(global int *results, int count) {\n"
                            "    int i = get_global_id(0);\n"
                            "    if (i " FAULTY_OR_FIXED(">", ">=") " count)\n"
                                                                    "        return;\n"
                                                                    "    results[i] = i * i;\n"
                                                                    "}\n";

int main(void) {
    int count = 1500;
    size_t global = 1536, local = 64;
    setup();
    cl_kernel kernel = build_kernel(source, "store_squares");
    cl_mem results = clCreateBuffer(context, CL_MEM_WRITE_ONLY, count * sizeof(int), NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof results, &results);
    clSetKernelArg(kernel, 1, sizeof count, &count);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL); // <- here
    int value = int_at(results, 30);
    clReleaseMemObject(results);
    clReleaseKernel(kernel);
    return teardown(value == 900);
}
