// The host's copy of a by-value struct lacks the padding that the kernel's vector member needs.
// rules: kernel-argument
// expect: \bsettings\b
// expect: \b68\b
// expect: \b80\b
#include "case.h"

static const char *source =
    "typedef struct { int mode; int4 taps[4]; } Settings;\n"
    "kernel void first_tap(global int *out, Settings settings) { *out = settings.taps[0].x; }\n";

typedef struct {
    cl_int mode;
    FAULTY_OR_FIXED(
        struct { cl_int s[4]; }, cl_int4)
    taps[4];
} Settings;

int main(void) {
    size_t one = 1;
    Settings chosen = {.mode = 1, .taps[0].s = {42, 43, 44, 45}};
    setup();
    cl_kernel kernel = build_kernel(source, "first_tap");
    cl_mem out = ramp_buffer(1);
    clSetKernelArg(kernel, 0, sizeof out, &out);
    clSetKernelArg(kernel, 1, sizeof chosen, &chosen); // <- here
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    int value = int_at(out, 0);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    return teardown(value == 42);
}
