// rule: data-race
// mode: full
// expect: data race on sums\[[0-9]+\].*put barrier\(CLK_LOCAL_MEM_FENCE\)
// launch: probe 64 32
kernel void probe(global int *cells, global int *totals, volatile local int *sums, int bad) {
    int own = get_local_id(0);
    sums[own] = cells[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 16; step; step /= 2) {
        if (own < step)
            sums[own] += sums[own + step]; // <- here
        if (!bad)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (!own)
        totals[get_group_id(0)] = sums[0];
}
