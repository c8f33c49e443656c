// The kernel calls a function under a name that the source never defines.
// rules: build-failed
// expect: doubled2
#include "case.h"

static const char *source = "int doubled(int x) { return 2 * x; }\n"
                            "kernel void answer(global int *out) {\n"
                            "    *out = " FAULTY_OR_FIXED("doubled2", "doubled") "(21);\n"
                                                                                 "}\n";

int main(void) {
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL); // <- here
    int value = run_once(program, "answer");
    clReleaseProgram(program);
    return teardown(value == 42);
}
