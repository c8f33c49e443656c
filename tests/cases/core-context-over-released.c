// A function releases a context that it only borrowed, so its second call uses a dead context.
// rules: released-handle
// expect: clCreateProgramWithSource
#include "case.h"

static const char *source = "kernel void answer(global int *out) { *out = 42; }\n";

static int compute(void) {
#ifdef FIXED
    clRetainContext(context);
#endif
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL); // <- here
    clBuildProgram(program, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    int value = run_once(program, "answer");
    clReleaseCommandQueue(queue);
    queue = NULL;
    clReleaseProgram(program);
    clReleaseContext(context);
    return value;
}

int main(void) {
    open_device();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    int first = compute();
    int second = compute();
    return teardown(first == 42 && second == 42);
}
