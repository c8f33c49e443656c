// The benchmark's kernels.

kernel void tiny(global int *cell) { ++*cell; }

// Its time grows with `rounds`, and it hardly touches memory.
kernel void spin(global float *values, int rounds) {
    float value = values[get_global_id(0)];
    for (int i = 0; i < rounds; i++)
        value = value * 0.999f + 1;
    values[get_global_id(0)] = value;
}
