// launches COUNT [ENDING]: COUNT launches of add_one, with no event and no profiling, and a wait after each hundred.
// The ending is exit (the default), mistake, early (the mistake comes first), midway (or after 2,000), segv, kill,
// gated (a wait that never ends), or forever (which says "running" after COUNT).
#include "../cases/case.h"

#include <signal.h>

static void fill_past_the_end(cl_mem counts) {
    for (int i = 0; i < 3; i++)
        clEnqueueFillBuffer(queue, counts, &i, sizeof i, 0, 4000, 0, NULL, NULL);
}

int main(int count, char **arguments) {
    long launches = count > 1 ? strtol(arguments[1], NULL, 10) : 1;
    const char *ending = count > 2 ? arguments[2] : "exit";
    size_t items = 16;
    int step = -3;
    float unused = 0.5F;
    setup();
    cl_kernel kernel = build_kernel(
        "kernel void add_one(global int *counts, int step, float unused) { counts[get_global_id(0)]++; }", "add_one");
    cl_mem counts = ramp_buffer(items);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &counts);
    clSetKernelArg(kernel, 1, sizeof step, &step);
    clSetKernelArg(kernel, 2, sizeof unused, &unused);
    if (strcmp(ending, "early") == 0)
        fill_past_the_end(counts);
    for (long i = 1; i <= launches || strcmp(ending, "forever") == 0; i++) {
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
        if (i % 100 == 0)
            clFinish(queue);
        if (i == 2000 && strcmp(ending, "midway") == 0)
            fill_past_the_end(counts);
        if (i == launches && strcmp(ending, "forever") == 0)
            dprintf(STDOUT_FILENO, "running\n");
    }
    if (strcmp(ending, "mistake") == 0)
        fill_past_the_end(counts);
    if (strcmp(ending, "segv") == 0)
        *(volatile int *)NULL = 0; // NOLINT(clang-analyzer-core.NullDereference)
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(ending, "gated") == 0) {
        cl_event gate = clCreateUserEvent(context, NULL);
        clEnqueueReadBuffer(queue, counts, CL_TRUE, 0, sizeof step, &step, 1, &gate, NULL);
    }
    printf("%d\n", int_at(counts, 0));
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    return teardown(1);
}
