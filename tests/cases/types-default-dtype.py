# NumPy's default integer has 64 bits, and the kernel takes ints.
# rules: type-mismatch
# expect: global int\* ranks\) of kernel promote is given a buffer that the host has filled with int64
# expect: NumPy's int32
import numpy as np
import pyopencl.array

from case import FIXED, build_kernel, check, queue

kernel = build_kernel("kernel void promote(global int *ranks) { ranks[get_global_id(0)] += 1; }", "promote")
ranks = pyopencl.array.to_device(queue, np.arange(100, dtype=np.int32) if FIXED else np.arange(100))
kernel(queue, ranks.shape, None, ranks.data)  # <- here
check(ranks.get()[-1] == 100)
