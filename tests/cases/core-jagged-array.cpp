// A table of row pointers is uploaded as if it were one contiguous matrix.
// rules: host-overflow
// expect: clEnqueueWriteBuffer
// expect: \b600000\b
// expect: \b2400\b
#include "case.h"
#include <CL/opencl.hpp>

int main() {
    const size_t height = 300, width = 500, bytes = height * width * sizeof(int);
    setup();
    cl::CommandQueue commands(queue, true);
    cl::Buffer matrix(cl::Context(context, true), CL_MEM_READ_WRITE, bytes);

    int **rows = new int *[height];
    std::vector<int> flat;
    for (size_t y = 0; y < height; y++) {
        rows[y] = ramp(width);
        flat.insert(flat.end(), rows[y], rows[y] + width);
    }
    commands.enqueueWriteBuffer(matrix, CL_TRUE, 0, bytes, FAULTY_OR_FIXED(rows, flat.data())); // <- here

    bool right = int_at(matrix(), 2 * width + 7) == 7;
    for (size_t y = 0; y < height; y++)
        free(rows[y]);
    delete[] rows;
    return teardown(right);
}
