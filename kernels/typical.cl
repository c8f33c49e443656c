// Kernels of the usual kinds, for the benchmark of kernels=exact. Each works on `side` by `side` floats.

#define ARGUMENTS global float *restrict out, global const float *restrict a, global const float *restrict b, int side
#define TILE 16

kernel void vector_add(ARGUMENTS) {
    int i = get_global_id(1) * side + get_global_id(0);
    out[i] = a[i] + b[i];
}

kernel void matrix_product(ARGUMENTS) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < side; k++)
        sum += a[y * side + k] * b[k * side + x];
    out[y * side + x] = sum;
}

kernel void tiled_product(ARGUMENTS) {
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < side; start += TILE) {
        left[y][x] = a[get_global_id(1) * side + start + x];
        right[y][x] = b[(start + y) * side + get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(1) * side + get_global_id(0)] = sum;
}

float clamped_pixel(global const float *picture, int side, int x, int y) {
    return picture[clamp(y, 0, side - 1) * side + clamp(x, 0, side - 1)];
}

kernel void blur(ARGUMENTS) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += clamped_pixel(a, side, x + dx, y + dy);
    out[y * side + x] = sum / 9;
}

kernel void transpose(ARGUMENTS) {
    local float tile[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = a[get_global_id(1) * side + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * TILE + y) * side + get_group_id(1) * TILE + x] = tile[x][y];
}

kernel void dot_product(ARGUMENTS) {
    local float sums[TILE * TILE];
    int own = get_local_id(1) * TILE + get_local_id(0), group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
    sums[own] = a[group * TILE * TILE + own] * b[group * TILE * TILE + own];
    for (int half_width = TILE * TILE / 2; half_width; half_width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < half_width)
            sums[own] += sums[own + half_width];
    }
    if (!own)
        out[group] = sums[0];
}
