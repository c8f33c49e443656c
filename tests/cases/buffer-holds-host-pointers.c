// A buffer is filled with host addresses of rows, and the kernel follows them.
// rules: host-pointers
// expect: clCreateBuffer|pick_diagonal
#include "case.h"

static const char *source = "typedef struct { " FAULTY_OR_FIXED(
    "global int *cells;",
    "int cells[8];") " } Row;\n"
                     "kernel void pick_diagonal(global const Row *table, global int *diagonal) {\n"
                     "    size_t y = get_global_id(0);\n"
                     "    diagonal[y] = 10 * table[y].cells[y];\n"
                     "}\n";

typedef struct {
    FAULTY_OR_FIXED(int *cells, int cells[8]);
} Row;

int main(void) {
    size_t side = 8;
    int *lines[8];
    Row rows[8];
    for (size_t y = 0; y < side; y++) {
        lines[y] = ramp(side);
        FAULTY_OR_FIXED(rows[y].cells = lines[y], memcpy(rows[y].cells, lines[y], sizeof rows[y].cells));
    }
    setup();
    cl_kernel kernel = build_kernel(source, "pick_diagonal");
    cl_mem table = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof rows, rows, NULL); // <- here
    cl_mem diagonal = ramp_buffer(side);
    clSetKernelArg(kernel, 0, sizeof table, &table);
    clSetKernelArg(kernel, 1, sizeof diagonal, &diagonal);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &side, NULL, 0, NULL, NULL);
    int value = int_at(diagonal, 7);
    clReleaseMemObject(diagonal);
    clReleaseMemObject(table);
    clReleaseKernel(kernel);
    for (size_t y = 0; y < side; y++)
        free(lines[y]);
    return teardown(value == 70);
}
