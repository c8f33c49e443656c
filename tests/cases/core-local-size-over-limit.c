// Each side of a 2-D work-group is within the device's limit, but their product is not.
// rules: work-size
// expect: negate_cells
// expect: \b16384\b|\b128\D{1,3}128\b
// expect: \b(256|1024|4096)\b
#include "case.h"

static const char *source = "kernel void negate_cells(global int *cells) {\n"
                            "    cells[get_global_id(1) * get_global_size(0) + get_global_id(0)] *= -1;\n"
                            "}\n";

int main(void) {
    size_t side = FAULTY_OR_FIXED(128, 8);
    size_t global[2] = {384, 384}, local[2] = {side, side};
    setup();
    cl_kernel kernel = build_kernel(source, "negate_cells");
    cl_mem cells = ramp_buffer(384 * 384);
    clSetKernelArg(kernel, 0, sizeof cells, &cells);
    clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, local, 0, NULL, NULL); // <- here
    int value = int_at(cells, 5000);
    clReleaseMemObject(cells);
    clReleaseKernel(kernel);
    return teardown(value == -5000);
}
