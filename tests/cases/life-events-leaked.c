// Every pass of a loop asks for an event and none is released.
// rules: leak
// expect: clEnqueueNDRangeKernel|add_one
// expect: \b1200\b
#include "case.h"

static const char *source = "kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }\n";

int main(void) {
    size_t count = 16;
    setup();
    cl_kernel kernel = build_kernel(source, "add_one");
    cl_mem counts = ramp_buffer(count);
    clSetKernelArg(kernel, 0, sizeof counts, &counts);
    for (int pass = 0; pass < 1200; pass++) {
        cl_event done;
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, &done); // <- here
        clWaitForEvents(1, &done);
#ifdef FIXED
        clReleaseEvent(done);
#endif
    }
    int value = int_at(counts, 0);
    clReleaseMemObject(counts);
    clReleaseKernel(kernel);
    return teardown(value == 1200);
}
