// A vector of floats is given to a kernel that takes doubles, which then overruns the buffer.
// rules: type-mismatch kernel-out-of-bounds
// expect: filled with float
// expect: the types differ: the buffer was given 4096 elements of float, 4 bytes each
#include "case.h"

#include <vector>

template <typename T> static cl_mem upload(const std::vector<T> &values) {
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), const_cast<T *>(values.data()),
                          nullptr);
}

int main() {
    std::vector<FAULTY_OR_FIXED(float, double)> weights(4096, 3);
    size_t count = weights.size();
    setup();
    cl_kernel kernel =
        build_kernel("kernel void halve(global double *weights) { weights[get_global_id(0)] /= 2; }", "halve");
    cl_mem buffer = upload(weights);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr); // <- here
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof weights[0], weights.data(), 0, nullptr, nullptr);
    return teardown(weights.back() == 1.5);
}
