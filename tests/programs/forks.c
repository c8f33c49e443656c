// After using OpenCL, forks a child that does not, and a child that makes a mistake. Prints how they ended.
#include "../cases/case.h"

#include <sys/wait.h>

int main(void) {
    setup();
    for (int uses_opencl = 0; uses_opencl < 2; uses_opencl++) {
        int status = 0;
        fflush(stdout);
        if (!fork()) {
            if (uses_opencl)
                exit(clFinish((cl_command_queue)context) == CL_SUCCESS);
            abort();
        }
        wait(&status);
        printf("%d\n", status & ~0x80);
    }
    clFinish(queue);
    return teardown(1);
}
