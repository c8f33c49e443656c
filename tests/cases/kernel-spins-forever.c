// Work-items spin on a flag in place of a barrier, so the one that would set it never gets to run.
// rules: stuck-wait
// expect: share_value
#include "case.h"

static const char *source =
    "kernel void share_value(volatile global int *cells) {\n"
    "    size_t i = get_local_id(0), last = get_local_size(0) - 1;\n"
    "    if (i == last)\n"
    "        cells[0] = 42;\n" FAULTY_OR_FIXED("    while (cells[0] == 0) {}\n",
                                               "    barrier(CLK_GLOBAL_MEM_FENCE);\n") "    cells[i + 1] = cells[0];\n"
                                                                                       "}\n";

int main(void) {
    size_t group = 64;
    setup();
    cl_kernel kernel = build_kernel(source, "share_value");
    cl_mem cells = ramp_buffer(group + 1);
    clSetKernelArg(kernel, 0, sizeof cells, &cells);
#ifndef FIXED
    alarm(4);
#endif
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &group, &group, 0, NULL, NULL); // <- here
    int value = int_at(cells, 1);
    clReleaseMemObject(cells);
    clReleaseKernel(kernel);
    return teardown(value == 42);
}
