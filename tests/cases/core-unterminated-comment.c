// A block comment in the kernel source is never closed, and the build log is never read.
// rules: build-failed
// expect: unterminated /\* comment
#include "case.h"

static const char *source = "kernel void answer(global int *out) {\n"
                            "    *out = 42; /* was: *out = 41; " FAULTY_OR_FIXED("", "*/") "\n"
                                                                                           "}\n";

int main(void) {
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL); // <- here
    int value = run_once(program, "answer");
    clReleaseProgram(program);
    return teardown(value == 42);
}
