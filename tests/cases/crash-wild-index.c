// The kernel uses a "no parent" marker as an index and stores gigabytes past its buffer.
// rules: crash
// expect: count_children
#include "case.h"

static const char *source = "kernel void count_children(global const uint *parents, global int *totals) {\n"
                            "    uint parent = parents[get_global_id(0)];\n" FAULTY_OR_FIXED(
                                "", "    if (parent != UINT_MAX)\n") "    atomic_inc(&totals[parent]);\n"
                                                                     "}\n";

int main(void) {
    cl_uint tree[] = {CL_UINT_MAX, 0, 0, 1, 1, 0};
    size_t count = sizeof tree / sizeof *tree;
    setup();
    cl_kernel kernel = build_kernel(source, "count_children");
    cl_mem parents = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof tree, tree, NULL);
    cl_mem totals = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof parents, &parents);
    clSetKernelArg(kernel, 1, sizeof totals, &totals);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL); // <- here
    int value = int_at(totals, 0);
    clReleaseMemObject(totals);
    clReleaseMemObject(parents);
    clReleaseKernel(kernel);
    return teardown(value == 3);
}
