// Boilerplate shared by the C and C++ cases. Each case has exactly one fault;
// built with -DFIXED it is a correct program that exits 0.
#ifndef CASE_H
#define CASE_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef FIXED
#define FAULTY_OR_FIXED(faulty, fixed) fixed
#else
#define FAULTY_OR_FIXED(faulty, fixed) faulty
#endif

#ifndef CASE_SHARED
#define CASE_SHARED static
#endif
CASE_SHARED cl_platform_id platform;
CASE_SHARED cl_device_id device;
CASE_SHARED cl_context context;
CASE_SHARED cl_command_queue queue;

// Exit status 2 means that the boilerplate failed, which is never a case's fault.
static inline void require(cl_int status) {
    if (status != CL_SUCCESS) {
        fputs("boilerplate failed\n", stderr);
        exit(2);
    }
}

static inline void open_device(void) {
    require(clGetPlatformIDs(1, &platform, NULL));
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
}

static inline void setup(void) {
    cl_int status;
    open_device();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    require(status);
}

static inline cl_kernel build_kernel(const char *source, const char *name) {
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    require(status);
    require(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &status);
    require(status);
    clReleaseProgram(program);
    return kernel;
}

// A heap array holding 0, 1, 2, ...
static inline int *ramp(size_t count) {
    int *values = (int *)malloc(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int)i;
    return values;
}

// A read-write buffer holding the ints 0, 1, 2, ...
static inline cl_mem ramp_buffer(size_t count) {
    cl_int status;
    int *values = ramp(count);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof *values, values, &status);
    require(status);
    free(values);
    return buffer;
}

// Waits for the queue and returns one int of the buffer, or -1 if it cannot be read.
static inline int int_at(cl_mem buffer, size_t index) {
    int value = -1;
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, 0, NULL, NULL);
    return value;
}

// Runs the named kernel on one int that starts as 0 and returns what it left there.
static inline int run_once(cl_program program, const char *name) {
    size_t one = 1;
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    if (!kernel)
        return -1;
    cl_mem cell = ramp_buffer(1);
    clSetKernelArg(kernel, 0, sizeof cell, &cell);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    int value = int_at(cell, 0);
    clReleaseMemObject(cell);
    clReleaseKernel(kernel);
    return value;
}

// Releases the queue and the context and returns main's exit status.
static inline int teardown(int result_is_right) {
    if (queue)
        clReleaseCommandQueue(queue);
    if (context)
        clReleaseContext(context);
    if (!result_is_right)
        fputs("wrong result\n", stderr);
    return !result_is_right;
}

#endif
