# A float is given for an int, and the kernel's floats are read into an array of NumPy's default type.
# rules: type-mismatch type-mismatch
# expect: int step\) of kernel stairs is given a NumPy scalar, a float32
# expect: reads as float64 what kernel stairs has stored as float
import numpy as np
import pyopencl as cl

from case import FIXED, build_kernel, check, context, queue

kernel = build_kernel("""
kernel void stairs(global float *heights, int step) { heights[get_global_id(0)] = 0.5f * get_global_id(0) * step; }
""", "stairs")
heights = np.empty(100, np.float32 if FIXED else np.float64)
buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, heights.nbytes)
kernel(queue, heights.shape, None, buffer, np.int32(2) if FIXED else np.float32(2))  # <- here
cl.enqueue_copy(queue, heights, buffer)  # <- here
check(heights[10] == 10)
