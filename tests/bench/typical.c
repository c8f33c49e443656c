// typical KERNEL SIDE: prints the nanoseconds that one launch of a kernel from kernels/typical.cl takes.
// typical build cold|warm: prints those that it takes to build them all and make one, for the first time ever or not.
#include "../cases/case.h"

#include "base/clock.h"

#include <stdbool.h>

EMBEDDED_TEXT(source, "kernels/typical.cl");

static double time_launches(cl_kernel kernel, size_t side, long count) {
    uint64_t start = now_ns();
    for (long i = 0; i < count; i++)
        require(
            clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){side, side}, (size_t[]){16, 16}, 0, NULL, NULL));
    require(clFinish(queue));
    return (double)(now_ns() - start) / (double)count;
}

static double time_build(bool is_cold) {
    char *text;
    if (asprintf(&text, "%s kernel void unique(global long *out) { *out = %lu; }", source, is_cold ? now_ns() : 0) < 0)
        exit(EXIT_FAILURE);
    uint64_t start = now_ns();
    build_kernel(text, "vector_add");
    double taken = (double)(now_ns() - start);
    free(text);
    return taken;
}

int main(int count, char **arguments) {
    const double enough_ns = 2e8;
    if (count != 3)
        return EXIT_FAILURE;
    int side = (int)strtol(arguments[2], NULL, 10);
    size_t bytes = (size_t)side * side * sizeof(float);
    setup();
    if (strcmp(arguments[1], "build") == 0)
        return printf("%f\n", time_build(strcmp(arguments[2], "cold") == 0)) < 0;
    cl_kernel kernel = build_kernel(source, arguments[1]);
    for (int i = 0; i < 3; i++) {
        cl_mem buffer = clCreateBuffer(context, 0, bytes, NULL, NULL);
        require(clEnqueueFillBuffer(queue, buffer, &(float){1.5F}, sizeof(float), 0, bytes, 0, NULL, NULL));
        clSetKernelArg(kernel, i, sizeof(cl_mem), &buffer);
    }
    clSetKernelArg(kernel, 3, sizeof side, &side);
    // A driver may compile at the first launch.
    time_launches(kernel, 16, 1);
    double once = time_launches(kernel, side, 1);
    if (once < 5 * enough_ns)
        once = time_launches(kernel, side, 1 + (long)(enough_ns / time_launches(kernel, side, 1)));
    printf("%f\n", once);
    return EXIT_SUCCESS;
}
