"""Gives a kernel with a header, an option and wide characters a float for its int, and too short a table."""

import numpy as np
import pyopencl as cl

SOURCE = """// Größe ≤ 𝑛
#include "step.h"
kernel void pick(global const float *table, global float *out, STEP_TYPE step) { out[0] = table[LAST] + step; }
"""

with open("step.h", "w") as header:
    header.write("#define STEP_TYPE int\n")
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build(["-I", ".", "-DLAST=4"], cache_dir="binaries")
table = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(4, np.float32))
out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
program.pick(queue, (1,), None, table, out, np.float32(2)).wait()
print("from source" if program.source else "from a binary")
