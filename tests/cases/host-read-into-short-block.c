// The block that receives a read is allocated in elements rather than bytes.
// rules: host-overflow
// expect: clEnqueueReadBuffer
// expect: \b6000\b
// expect: \b1500\b
#include "case.h"

int main(void) {
    size_t count = 1500;
    setup();
    cl_mem buffer = ramp_buffer(count);
    int *result = malloc(FAULTY_OR_FIXED(count, count * sizeof *result));
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof *result, result, 0, NULL, NULL); // <- here
    int value = result[100];
    clReleaseMemObject(buffer);
    free(result);
    return teardown(value == 100);
}
