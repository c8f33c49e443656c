// A temporary cl::Buffer adopts a raw handle without retaining it, so the owner's release is the second one.
// rules: over-release
// expect: clReleaseMemObject
#include "case.h"
#include <CL/opencl.hpp>

static size_t size_of(cl_mem raw) {
    return cl::Buffer(raw, FAULTY_OR_FIXED(false, true)).getInfo<CL_MEM_SIZE>();
}

int main() {
    setup();
    cl_mem buffer = ramp_buffer(1000);
    size_t bytes = size_of(buffer);
    clReleaseMemObject(buffer); // <- here
    return teardown(bytes == 1000 * sizeof(int));
}
