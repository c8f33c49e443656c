// The address of a std::vector is uploaded in place of the address of its elements.
// rules: host-overflow
// expect: clEnqueueWriteBuffer
// expect: \b2000\b
#include "case.h"
#include <vector>

int main() {
    std::vector<int> samples(500, 7);
    size_t bytes = samples.size() * sizeof(int);
    setup();
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, nullptr, nullptr);
    const void *from = FAULTY_OR_FIXED(&samples, samples.data());
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, from, 0, nullptr, nullptr); // <- here
    int value = int_at(buffer, 0);
    clReleaseMemObject(buffer);
    return teardown(value == 7);
}
