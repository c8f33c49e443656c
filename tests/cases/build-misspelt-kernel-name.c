// The kernel is requested under a name that the program does not define, and the null handle is used.
// rules: unknown-kernel
// expect: \baddOne\b
// expect: \badd_one\b
#include "case.h"

static const char *source = "kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }\n";
static const char *wanted = FAULTY_OR_FIXED("addOne", "add_one");

int main(void) {
    size_t count = 1000;
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, wanted, NULL); // <- here
    cl_mem counts = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof counts, &counts);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    int value = int_at(counts, 999);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    return teardown(value == 1000);
}
