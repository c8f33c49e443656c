// The program waits for a command that depends on a user event which it completes only afterwards.
// rules: deadlock
// expect: clFinish
// expect: user.?event
#include "case.h"

int main(void) {
    int fill = 42;
    setup();
    cl_mem buffer = ramp_buffer(1000);
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueFillBuffer(queue, buffer, &fill, sizeof fill, 0, 1000 * sizeof fill, 1, &gate, NULL);
    FAULTY_OR_FIXED(alarm(4), clSetUserEventStatus(gate, CL_COMPLETE));
    clFinish(queue); // <- here
#ifndef FIXED
    clSetUserEventStatus(gate, CL_COMPLETE);
#endif
    int value = int_at(buffer, 999);
    clReleaseEvent(gate);
    clReleaseMemObject(buffer);
    return teardown(value == 42);
}
