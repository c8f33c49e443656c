// A staging array is refilled while a non-blocking write from it may still be running.
// rules: source-changed
// expect: clEnqueueWriteBuffer
#include "case.h"

int main(void) {
    enum { CHUNK = 1000, CHUNKS = 4 };
    size_t bytes = CHUNK * sizeof(int);
    cl_bool blocking = FAULTY_OR_FIXED(CL_FALSE, CL_TRUE);
    setup();
    int *staging = malloc(bytes);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, CHUNKS * bytes, NULL, NULL);
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        for (int i = 0; i < CHUNK; i++)
            staging[i] = chunk;
        clEnqueueWriteBuffer(queue, buffer, blocking, chunk * bytes, bytes, staging, 0, NULL, NULL); // <- here
    }
    clFinish(queue);
    int right = 1;
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        right &= int_at(buffer, chunk * CHUNK) == chunk;
    clReleaseMemObject(buffer);
    free(staging);
    return teardown(right);
}
