// A read names the host array that the buffer was made from in place of the buffer.
// rules: invalid-handle
// expect: clEnqueueReadBuffer
#include "case.h"

int main(void) {
    int result[1000] = {0};
    setup();
    int *grid = ramp(1000);
    cl_mem grid_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof result, grid, NULL);
    void *from = FAULTY_OR_FIXED(grid, grid_buffer);
    clEnqueueReadBuffer(queue, from, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL); // <- here
    clReleaseMemObject(grid_buffer);
    free(grid);
    return teardown(result[999] == 999);
}
