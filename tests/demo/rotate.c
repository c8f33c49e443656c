// The demo: a matrix is kept as separately allocated rows, and uploaded as if it were one block.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEIGHT = 300, WIDTH = 500 };

int main(int count, char **arguments) {
    static char text[4096];
    const char *source = text;
    FILE *file = count == 2 ? fopen(arguments[1], "r") : NULL;
    if (!file || !fread(text, 1, sizeof text - 1, file) || fclose(file))
        return EXIT_FAILURE;

    cl_device_id device = NULL;
    cl_platform_id platforms[8];
    cl_uint platform_count = 0;
    clGetPlatformIDs(8, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < 8 && !device; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "rotate_half", NULL);

    int **rows = malloc(HEIGHT * sizeof *rows), corner = 0;
    for (int y = 0; y < HEIGHT; y++)
        rows[y] = calloc(WIDTH, sizeof **rows);
    size_t cells = HEIGHT * WIDTH, bytes = cells * sizeof(int);
    cl_mem matrix = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, NULL, NULL);
    cl_mem turned = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, NULL, NULL);
    clEnqueueWriteBuffer(queue, matrix, CL_TRUE, 0, bytes, rows, 0, NULL, NULL);

    clSetKernelArg(kernel, 0, sizeof matrix, &matrix);
    clSetKernelArg(kernel, 1, sizeof turned, &turned);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &cells, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, turned, CL_TRUE, 0, sizeof corner, &corner, 0, NULL, NULL);
    for (int y = 0; y < HEIGHT; y++)
        free(rows[y]);
    free(rows);
    return EXIT_SUCCESS;
}
