// heat SIDE STEPS: a small simulation, as heat.py. It prints the nanoseconds that a step took, and a result.
#include "../cases/case.h"

#include "base/clock.h"

EMBEDDED_TEXT(source, "kernels/heat.cl");

enum { GROUP = 16, WARM_STEPS = 2 };

static void launch(cl_kernel kernel, cl_mem from, cl_mem to, int side) {
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &from);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &to);
    clSetKernelArg(kernel, 2, sizeof side, &side);
    require(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){side, side}, (size_t[]){GROUP, GROUP}, 0, NULL,
                                   NULL));
}

int main(int count, char **arguments) {
    if (count != 3)
        return EXIT_FAILURE;
    int side = (int)strtol(arguments[1], NULL, 10), steps = (int)strtol(arguments[2], NULL, 10);
    size_t row = side * sizeof(float), bytes = side * row, sums_bytes = bytes / GROUP / GROUP;
    float *cold = calloc(1, bytes), *edge = malloc(row), *sums = calloc(1, sums_bytes);
    for (int i = 0; i < side; i++)
        edge[i] = 100;
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel spread = clCreateKernel(program, "spread", NULL), add_up = clCreateKernel(program, "add_up", NULL);
    cl_mem plates[] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, cold, NULL),
                       clCreateBuffer(context, 0, bytes, NULL, NULL)},
           sums_buffer = clCreateBuffer(context, 0, sums_bytes, NULL, NULL);
    clSetKernelArg(spread, 3, sizeof(float), &(float){0.2F});
    uint64_t start = 0;
    for (int step = 0; step < WARM_STEPS + steps; step++) {
        cl_mem before = plates[step % 2], after = plates[1 - step % 2];
        if (step == WARM_STEPS)
            start = now_ns();
        require(clEnqueueWriteBuffer(queue, before, CL_FALSE, 0, row, edge, 0, NULL, NULL));
        launch(spread, before, after, side);
        launch(add_up, after, sums_buffer, side);
        require(clEnqueueReadBuffer(queue, sums_buffer, CL_TRUE, 0, sums_bytes, sums, 0, NULL, NULL));
    }
    printf("%f %.9g\n", (double)(now_ns() - start) / steps, sums[0]);
    free(cold);
    free(edge);
    free(sums);
    return EXIT_SUCCESS;
}
