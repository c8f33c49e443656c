# A NumPy array is passed straight to a kernel parameter that needs a buffer object.
# rules: invalid-handle
# expect: clamp_costs
# expect: cost_range
import numpy as np
import pyopencl as cl

from case import FIXED, buffer_from, build_kernel, check, queue

kernel = build_kernel("""
kernel void clamp_costs(global int *costs, global const int *cost_range) {
    size_t i = get_global_id(0);
    costs[i] = clamp(costs[i], cost_range[0], cost_range[1]);
}""", "clamp_costs")

values = np.arange(1000, dtype=np.int32)
bounds = np.array([10, 90], dtype=np.int32)
costs = buffer_from(values)
second = buffer_from(bounds) if FIXED else bounds
kernel(queue, values.shape, None, costs, second)  # <- here
cl.enqueue_copy(queue, values, costs)
check(values.min() == 10 and values.max() == 90)
