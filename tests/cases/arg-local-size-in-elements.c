// A local-memory argument is sized in elements rather than bytes, so the kernel overruns it.
// rules: kernel-out-of-bounds
// expect: mirror_groups
// expect: \bscratch\b
// expect: \b96\b
#include "case.h"

static const char *source = "kernel void mirror_groups(global int *cells, local int *scratch) {\n"
                            "    size_t slot = get_local_id(0);\n"
                            "    scratch[slot] = cells[get_global_id(0)];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    cells[get_global_id(0)] = scratch[get_local_size(0) - 1 - slot];\n"
                            "}\n";

int main(void) {
    size_t count = 960, group = 96;
    setup();
    cl_kernel kernel = build_kernel(source, "mirror_groups");
    cl_mem cells = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof cells, &cells);
    clSetKernelArg(kernel, 1, FAULTY_OR_FIXED(group, group * sizeof(int)), NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &group, 0, NULL, NULL); // <- here
    int value = int_at(cells, 0);
    clReleaseMemObject(cells);
    clReleaseKernel(kernel);
    return teardown(value == 95);
}
