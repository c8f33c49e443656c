// The kernel source holds a backslash and an n where a line break was meant.
// rules: build-failed
// expect: expected expression
#include "case.h"

static const char *source = "kernel void answer(global int *out) {\n"
                            "    int part = 21;" FAULTY_OR_FIXED("\\n", "\n") "    *out = 2 * part;\n"
                                                                              "}\n";

int main(void) {
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL); // <- here
    int value = run_once(program, "answer");
    clReleaseProgram(program);
    return teardown(value == 42);
}
