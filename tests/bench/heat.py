"""heat.py SIDE STEPS: a small simulation, as heat.c. It prints the nanoseconds that a step took, and a result."""

import sys
import time
from pathlib import Path

import numpy as np
import pyopencl as cl

GROUP, WARM_STEPS = 16, 2

side, steps = map(int, sys.argv[1:])
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, (Path(__file__).parents[2] / "kernels/heat.cl").read_text()).build()
spread, add_up = program.spread, program.add_up
cold = np.zeros((side, side), np.float32)
edge = np.full(side, 100, np.float32)
sums = np.empty(cold.size // GROUP**2, np.float32)
before = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=cold)
after = cl.Buffer(context, cl.mem_flags.READ_WRITE, cold.nbytes)
sums_buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, sums.nbytes)
for step in range(WARM_STEPS + steps):
    if step == WARM_STEPS:
        start = time.perf_counter_ns()
    upload = cl.enqueue_copy(queue, before, edge, is_blocking=False)
    spread(queue, cold.shape, (GROUP, GROUP), before, after, np.int32(side), np.float32(0.2))
    add_up(queue, cold.shape, (GROUP, GROUP), after, sums_buffer, np.int32(side))
    cl.enqueue_copy(queue, sums, sums_buffer)
    before, after = after, before
print((time.perf_counter_ns() - start) / steps, f"{sums[0]:.9g}")
