// The global size is padded past the buffer with no guard in the kernel, and the damage shows in a later call.
// rules: kernel-out-of-bounds
// expect: number_rows
// expect: \branks\b
// expect: \b36000\b
#include "case.h"

static const char *source =
    "kernel void number_rows(global int *ranks, int rows) {\n"
    "    int row = get_global_id(0);\n" FAULTY_OR_FIXED("", "    if (row < rows)\n") "    ranks[row] = rows - row;\n"
                                                                                     "}\n";

static int last_number(int rows) {
    size_t padded = (rows + 1023) / 1024 * 1024;
    cl_kernel kernel = build_kernel(source, "number_rows");
    cl_mem ranks = clCreateBuffer(context, CL_MEM_READ_WRITE, rows * sizeof(int), NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof ranks, &ranks);
    clSetKernelArg(kernel, 1, sizeof rows, &rows);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &padded, NULL, 0, NULL, NULL); // <- here
    int value = int_at(ranks, rows - 1);
    clReleaseMemObject(ranks);
    clReleaseKernel(kernel);
    return value;
}

int main(void) {
    setup();
    int first = last_number(9000);
    int second = last_number(9000);
    return teardown(first == 1 && second == 1);
}
