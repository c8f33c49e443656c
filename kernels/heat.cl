// Heat spreads through a square plate. The launches have groups of 16 by 16.

kernel void spread(global const float *before, global float *after, int side, float rate) {
    int x = get_global_id(0), y = get_global_id(1), at = y * side + x;
    float around = before[x ? at - 1 : at] + before[x < side - 1 ? at + 1 : at] + before[y ? at - side : at] +
                   before[y < side - 1 ? at + side : at];
    after[at] = before[at] + rate * (around - 4 * before[at]);
}

kernel void add_up(global const float *plate, global float *sums, int side) {
    local float cells[256];
    int own = get_local_id(1) * 16 + get_local_id(0);
    cells[own] = plate[get_global_id(1) * side + get_global_id(0)];
    for (int apart = 128; apart; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < apart)
            cells[own] += cells[own + apart];
    }
    if (!own)
        sums[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = cells[0];
}
