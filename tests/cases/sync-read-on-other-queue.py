# A 2-D kernel's result is read through a second queue, which does not wait for the first.
# rules: unordered-kernel
# expect: which kernel mark_diagonal writes
import numpy as np
import pyopencl as cl

from case import FIXED, buffer_from, build_kernel, check, context, queue

kernel = build_kernel("""
kernel void mark_diagonal(global int *cells) {
    if (get_global_id(0) == get_global_id(1))
        cells[get_global_id(0) * 33] = 1;
}""", "mark_diagonal")
matrix = np.zeros((32, 32), np.int32)
cells = buffer_from(matrix)
kernel(queue, matrix.shape, None, cells)
cl.enqueue_copy(queue if FIXED else cl.CommandQueue(context), matrix, cells)  # <- here
queue.finish()
check(matrix.trace() == 32)
