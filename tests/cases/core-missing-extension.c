// The kernel source enables a vendor extension that the device does not have.
// rules: missing-extension
// expect: cl_amd_printf
#include "case.h"

static const char *source =
    FAULTY_OR_FIXED("#pragma OPENCL EXTENSION cl_amd_printf : enable\n", "") "kernel void answer(global int *out) {\n"
                                                                             "    *out = 42;\n"
                                                                             "    printf(\"stored %d\\n\", *out);\n"
                                                                             "}\n";

int main(void) {
    setup();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, NULL, NULL, NULL); // <- here
    int value = run_once(program, "answer");
    clReleaseProgram(program);
    return teardown(value == 42);
}
