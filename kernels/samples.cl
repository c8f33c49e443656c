// The kernels that the tests' scenarios run.

kernel void add_one(global int *counts) { counts[get_global_id(0)]++; }

kernel void add_below(global int *counts, int limit) {
    int i = get_global_id(0);
    if (i < limit)
        counts[i]++;
}

kernel void add_half(global int *counts, int upper) {
    int i = get_global_id(0);
    if ((i >= get_global_size(0) / 2) == upper)
        counts[i]++;
}

kernel void add_from(global int *counts, int first) { counts[first + get_global_id(0)]++; }

kernel void copy(global int *to, global int *from) { to[get_global_id(0)] = from[get_global_id(0)]; }

kernel void copy_if(global int *to, global const int *from, int wanted) {
    if (wanted)
        to[get_global_id(0)] = from[get_global_id(0)];
}

kernel void scale(global float *values, float factor, long offset) { values[get_global_id(0)] = values[get_global_id(0)] * factor + offset; }

kernel void divide(global int *counts, int by) { counts[get_global_id(0)] /= by; }

kernel void mirror(global int *cells, local int *scratch) {
    scratch[get_local_id(0)] = cells[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void look_up(global int *out, constant int *table) { out[get_global_id(0)] = table[0]; }

kernel __attribute__((reqd_work_group_size(8, 1, 1))) void by_eights(global int *counts) { counts[get_global_id(0)]++; }

kernel void first_pixel(global uint *out, read_only image2d_t picture, sampler_t sampler) {
    *out = read_imageui(picture, sampler, (int2)(0, 0)).x;
}

kernel void store_at(global int *cells, int index) { cells[index] = 7; }

kernel void load_at(global int *out, global const int *cells, int index) { *out = cells[index]; }

kernel void store_spread(global int *cells, int stride) { cells[get_global_id(0) * stride] = 7; }

kernel void add_tables(global int *out, constant int *first, constant int *second) { *out = first[1] + second[1]; }
