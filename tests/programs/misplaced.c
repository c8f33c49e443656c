// misplaced KIND: makes findings whose places are hard to export. In libc, a thread crashes with none of the program's
// code on its stack; one-line has two findings of one rule on a line; dots has one in a file with .. in its path.
#include "../cases/case.h"

#include <pthread.h>

static void crash_inside_libc(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, (void *(*)(void *))(void (*)(void))puts, (void *)16);
    pthread_join(thread, NULL);
}

static void ask_for_absent_kernels(void) {
    const char *names[] = {"first", "second"};
    cl_program program;
    clGetKernelInfo(build_kernel("kernel void nothing(int unused) {}", "nothing"), CL_KERNEL_PROGRAM,
                    sizeof(cl_program), &program, NULL);
    for (int i = 0; i < 2; i++)
        clCreateKernel(program, names[i], NULL);
}

int main(int count, char **arguments) {
    const char *kind = arguments[count - 1];
    int cell;
    setup();
    if (strcmp(kind, "libc") == 0)
        crash_inside_libc();
    else if (strcmp(kind, "one-line") == 0)
        ask_for_absent_kernels();
    else
#line 7 "/absent/build/.././src//main.c"
        clEnqueueReadBuffer(queue, ramp_buffer(1), CL_TRUE, sizeof cell, sizeof cell, &cell, 0, NULL, NULL);
    return 0;
}
