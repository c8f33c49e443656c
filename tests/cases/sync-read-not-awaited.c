// The result of a non-blocking read is used after a flush, which does not wait for it.
// rules: unawaited-read
// expect: clEnqueueReadBuffer
#include "case.h"

enum { COUNT = 500000 };
static int result[COUNT];

int main(void) {
    setup();
    cl_mem buffer = ramp_buffer(COUNT);
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof result, result, 0, NULL, NULL); // <- here
    FAULTY_OR_FIXED(clFlush, clFinish)(queue);
    int value = result[COUNT - 1];
    clReleaseMemObject(buffer);
    return teardown(value == COUNT - 1);
}
