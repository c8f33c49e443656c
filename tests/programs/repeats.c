// Makes the same calls over and over, which is when clsan takes its short cuts. Sixteen lines, all at one depth of the
// stack, take turns at reaching one clEnqueueTask through a binding. Each passes its line plus 0.1 and 0.2.
#include "../cases/case.h"

static void launch(cl_kernel kernel, double value);

#define LAUNCH launch(kernel, __LINE__ + 0.1 + 0.2)

int main(void) {
    setup();
    cl_kernel kernel = build_kernel("kernel void take(double value) {}", "take");
    for (int round = 0; round < 200; round++) {
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
        LAUNCH;
    }
    clFinish(queue);
    clReleaseKernel(kernel);
    return teardown(1);
}

#line 1 "/usr/include/CL/opencl.hpp"
static void launch(cl_kernel kernel, double value) {
    // A copy of the first line's return address is on the stack whichever line calls.
    static void *first_return;
    void *volatile decoy = first_return = first_return ? first_return : __builtin_return_address(0);
    (void)decoy;
    require(clSetKernelArg(kernel, 0, sizeof value, &value));
    require(clEnqueueTask(queue, kernel, 0, NULL, NULL));
}
