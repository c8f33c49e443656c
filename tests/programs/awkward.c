// Puts text that means something to terminals, pages and spreadsheets into a build log, a name and a path.
#include "../cases/case.h"

#define AWKWARD \
    "</script><img src=x " \
    "onerror=alert(1)>]]>&amp;\"',{0}\033[2J\xff\xc2\x9b\xe2\x80\xa8\xe2\x80\xae\xe2\x80\xac[a](1)"

int main(void) {
    const char *source = "#error " AWKWARD "\n";
    cl_program program;
    setup();
    clBuildProgram(clCreateProgramWithSource(context, 1, &source, NULL, NULL), 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = build_kernel("kernel void nothing(int unused) {}", "nothing");
    clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
#line 7 "=1+1 <b>\"ü#.c"
    clCreateKernel(program, AWKWARD "\n\r", NULL);
    return teardown(1);
}
