// Meets the failure of each call in another way.
#include "../cases/case.h"

int main(void) {
    int value = 7;
    setup();
    cl_mem unchecked = clCreateBuffer(context, 0, sizeof value, NULL, NULL);
    if (clEnqueueWriteBuffer(queue, unchecked, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL) != CL_SUCCESS)
        return EXIT_FAILURE;
    volatile int *mapped =
        clEnqueueMapBuffer(queue, unchecked, CL_TRUE, CL_MAP_READ, 0, sizeof value, 0, NULL, NULL, NULL);
    value = *mapped;
    if (clEnqueueUnmapMemObject(queue, unchecked, (void *)mapped, 0, NULL, NULL) != CL_SUCCESS)
        pause();
    while (clFinish(queue) != CL_SUCCESS)
        continue;
    clFlush(queue);
    return teardown(value == 7);
}
