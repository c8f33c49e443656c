// An array of int is cast to size_t * for the global size, which fuses width and height into one huge number.
// rules: huge-work-size stuck-wait
// expect: negate_cells
// expect: \b257698037840\b
#include "case.h"

static const char *source = "kernel void negate_cells(global int *cells) {\n"
                            "    size_t x = get_global_id(0), y = get_global_id(1);\n"
                            "    if (x < 80 && y < 60)\n"
                            "        cells[y * 80 + x] *= -1;\n"
                            "}\n";

int main(void) {
    FAULTY_OR_FIXED(int, size_t) extent[4] = {80, 60, 1, 0};
    setup();
    cl_kernel kernel = build_kernel(source, "negate_cells");
    cl_mem cells = ramp_buffer(80 * 60);
    clSetKernelArg(kernel, 0, sizeof cells, &cells);
#ifndef FIXED
    alarm(4);
#endif
    clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t *)extent, NULL, 0, NULL, NULL); // <- here
    int value = int_at(cells, 4799);
    clReleaseMemObject(cells);
    clReleaseKernel(kernel);
    return teardown(value == -4799);
}
