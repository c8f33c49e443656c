# Points are packed as three floats each, but a float3 takes the room of four, so the kernel overruns the buffer.
# rules: kernel-out-of-bounds
# expect: lift_points
# expect: \bpositions\b
# expect: \b1200\b
import numpy as np
import pyopencl as cl

from case import FIXED, buffer_from, build_kernel, check, queue

kernel = build_kernel("""
kernel void lift_points(global float3 *positions) {
    positions[get_global_id(0)] = (float3)(0.0f, 0.0f, 2.0f);
}""", "lift_points")

points = np.zeros((100, 4 if FIXED else 3), dtype=np.float32)
positions = buffer_from(points)
kernel(queue, (len(points),), None, positions)  # <- here
cl.enqueue_copy(queue, points, positions)
check((points[:, 2] == 2).all())
