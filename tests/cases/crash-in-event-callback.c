// An event callback is registered without its user data and follows the null pointer.
// rules: crash
// expect: record_completion
// expect: SIGSEGV|segmentation fault|signal 11\b
#include "case.h"
#include <stdatomic.h>

static void CL_CALLBACK record_completion(cl_event event, cl_int status, void *data) {
    (void)event, (void)status;
    atomic_int *completed = data;
    *completed = 1; // <- here
}

int main(void) {
    static atomic_int completed;
    int fill = 42;
    cl_event filled;
    setup();
    cl_mem buffer = ramp_buffer(1000);
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueFillBuffer(queue, buffer, &fill, sizeof fill, 0, 1000 * sizeof fill, 1, &gate, &filled);
    clSetEventCallback(filled, CL_COMPLETE, record_completion, FAULTY_OR_FIXED(NULL, &completed));
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
    for (int tries = 0; tries < 400 && !completed; tries++)
        usleep(10000);
    clReleaseEvent(filled);
    clReleaseEvent(gate);
    clReleaseMemObject(buffer);
    return teardown(completed);
}
