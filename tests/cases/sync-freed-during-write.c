// The source of a non-blocking write is freed before anything waits for the write.
// rules: host-in-use
// expect: clEnqueueWriteBuffer
// expect: \b8000000\b
#include "case.h"

static void upload(cl_mem buffer, size_t count) {
    int *values = ramp(count);
    cl_bool blocking = FAULTY_OR_FIXED(CL_FALSE, CL_TRUE);
    clEnqueueWriteBuffer(queue, buffer, blocking, 0, count * sizeof *values, values, 0, NULL, NULL);
    free(values); // <- here
}

int main(void) {
    size_t count = 2000000;
    setup();
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof(int), NULL, NULL);
    upload(buffer, count);
    int value = int_at(buffer, count - 1);
    clReleaseMemObject(buffer);
    return teardown(value == 1999999);
}
