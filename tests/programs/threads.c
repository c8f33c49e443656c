// threads WIDTH ROUNDS LAUNCHES: ROUNDS times, WIDTH threads share one queue, each with its own kernel and buffer,
// and with a callback on each launch. The main thread forks meanwhile. Each enqueue that has returned writes a
// byte to descriptor 3, if that is open.
#include "../cases/case.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

static cl_program program;
static long launches;
static int tally;
static atomic_long callbacks, wrong;

static void CL_CALLBACK count_callback(cl_event event, cl_int status, void *unused) {
    (void)status, (void)unused;
    clReleaseEvent(event);
    callbacks++;
}

static void *work(void *unused) {
    size_t one = 1;
    cl_kernel kernel = clCreateKernel(program, "add_one", NULL);
    cl_mem cell = ramp_buffer(1);
    for (long i = 0; i < launches; i++) {
        cl_event done;
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &cell);
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, &done));
        wrong += tally && write(tally, "", 1) != 1;
        clSetEventCallback(done, CL_COMPLETE, count_callback, NULL);
    }
    wrong += int_at(cell, 0) != launches;
    clReleaseMemObject(cell);
    clReleaseKernel(kernel);
    return unused;
}

int main(int count, char **arguments) {
    pthread_t threads[64];
    if (count != 4)
        return EXIT_FAILURE;
    long width = strtol(arguments[1], NULL, 10), rounds = strtol(arguments[2], NULL, 10);
    launches = strtol(arguments[3], NULL, 10);
    tally = fcntl(3, F_GETFL) < 0 ? 0 : 3;
    setup();
    cl_kernel first = build_kernel("kernel void add_one(global int *cell) { ++*cell; }", "add_one");
    clGetKernelInfo(first, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    for (long round = 0; round < rounds; round++) {
        for (long i = 0; i < width; i++)
            pthread_create(&threads[i], NULL, work, NULL);
        pid_t child = round < 20 ? fork() : -1;
        if (!child)
            _exit(clRetainDevice(device) != CL_SUCCESS);
        int status = 0;
        wrong += child > 0 && (waitpid(child, &status, 0) != child || status);
        for (long i = 0; i < width; i++)
            pthread_join(threads[i], NULL);
    }
    for (int tries = 0; tries < 1000 && callbacks < width * rounds * launches; tries++)
        usleep(10000);
    return teardown(!wrong && callbacks == width * rounds * launches);
}
