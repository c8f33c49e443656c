// The kernel's body lacks its opening brace.
// rules: build-failed
// expect: expected (';' after top level declarator|function body)
#include "case.h"

static const char *source =
    "kernel void answer(global int *out)" FAULTY_OR_FIXED("\n", " {\n") "    const int part = 21;\n"
                                                                        "    *out = 2 * part;\n"
                                                                        "}\n";

int main(void) {
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL); // <- here
    int value = run_once(program, "answer");
    clReleaseProgram(program);
    return teardown(value == 42);
}
