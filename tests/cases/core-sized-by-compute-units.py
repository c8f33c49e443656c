# A buffer has one slot per compute unit, but the kernel indexes it by work-group id.
# rules: kernel-out-of-bounds
# expect: note_group_sizes
# expect: \btallies\b
import numpy as np
import pyopencl as cl

from case import FIXED, buffer_from, build_kernel, check, device, queue

kernel = build_kernel("""
kernel void note_group_sizes(global int *tallies) {
    if (get_local_id(0) == 0)
        tallies[get_group_id(0)] = get_local_size(0);
}""", "note_group_sizes")

group_size = 8
groups = device.max_compute_units + 6
slots = np.zeros(groups if FIXED else device.max_compute_units, dtype=np.int32)
tallies = buffer_from(slots)
kernel(queue, (groups * group_size,), (group_size,), tallies)  # <- here
cl.enqueue_copy(queue, slots, tallies)
check(slots.sum() == groups * group_size)
