// The kernel is named main, which OpenCL C forbids.
// rules: build-failed
// expect: cannot be called 'main'
#include "case.h"

#define NAME FAULTY_OR_FIXED("main", "answer")

static const char *source = "kernel void " NAME "(global int *out) { *out = 42; }\n";

int main(void) {
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL); // <- here
    int value = run_once(program, NAME);
    clReleaseProgram(program);
    return teardown(value == 42);
}
