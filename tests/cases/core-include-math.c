// The kernel source includes a header of the host's C library.
// rules: build-failed
// expect: math\.h
// expect: file not found
#include "case.h"

static const char *source = FAULTY_OR_FIXED("#include <math.h>\n", "") "kernel void answer(global int *out) {\n"
                                                                       "    *out = (int)floor(42.5f);\n"
                                                                       "}\n";

int main(void) {
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL); // <- here
    int value = run_once(program, "answer");
    clReleaseProgram(program);
    return teardown(value == 42);
}
