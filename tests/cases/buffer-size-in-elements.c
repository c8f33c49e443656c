// A buffer is created with its element count as its size, so the upload does not fit.
// rules: buffer-overflow
// expect: clEnqueueWriteBuffer
// expect: \b6000\b
// expect: \b1500\b
#include "case.h"

int main(void) {
    size_t count = 1500, bytes = count * sizeof(int);
    setup();
    int *values = ramp(count);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, FAULTY_OR_FIXED(count, bytes), NULL, NULL);
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, values, 0, NULL, NULL); // <- here
    int value = int_at(buffer, 100);
    clReleaseMemObject(buffer);
    free(values);
    return teardown(value == 100);
}
