// The wait count covers the whole event array, although only some of its slots were filled.
// rules: invalid-handle
// expect: clWaitForEvents
#include "case.h"

int main(void) {
    enum { CAPACITY = 4, CHUNK = 250 };
    cl_event uploads[CAPACITY];
    memset(uploads, 0x5a, sizeof uploads); // stands for whatever the stack held
    cl_uint used = 0;
    size_t bytes = CHUNK * sizeof(int);
    setup();
    int *values = ramp(3 * CHUNK);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 3 * bytes, NULL, NULL);
    for (; used < 3; used++)
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, used * bytes, bytes, values + used * CHUNK, 0, NULL,
                             &uploads[used]);
    clWaitForEvents(FAULTY_OR_FIXED(CAPACITY, used), uploads); // <- here
    int value = int_at(buffer, 749);
    while (used)
        clReleaseEvent(uploads[--used]);
    clReleaseMemObject(buffer);
    free(values);
    return teardown(value == 749);
}
