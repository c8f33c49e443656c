// Local memory is sized for the whole data set rather than one work-group, far past what the device has.
// rules: local-memory
// expect: mirror_groups
// expect: \b12800000\b
#include "case.h"

static const char *source = "kernel void mirror_groups(global int *cells, local int *scratch) {\n"
                            "    size_t slot = get_local_id(0);\n"
                            "    scratch[slot] = cells[get_global_id(0)];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    cells[get_global_id(0)] = scratch[get_local_size(0) - 1 - slot];\n"
                            "}\n";

int main(void) {
    size_t total = 3200000, batch = 640, group = 64;
    setup();
    cl_kernel kernel = build_kernel(source, "mirror_groups");
    cl_mem cells = ramp_buffer(batch);
    clSetKernelArg(kernel, 0, sizeof cells, &cells);
    clSetKernelArg(kernel, 1, FAULTY_OR_FIXED(total, group) * sizeof(int), NULL);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &batch, &group, 0, NULL, NULL); // <- here
    int value = int_at(cells, 0);
    clReleaseMemObject(cells);
    clReleaseKernel(kernel);
    return teardown(value == 63);
}
