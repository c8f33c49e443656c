// rule: uninitialised-value
// mode: full
// expect: nothing has written bins\[15\].*local memory starts undefined
kernel void probe(global int *cells, int bad) {
    local int bins[16];
    int i = get_local_id(0);
    for (int bin = i; bin < 16 - bad; bin += 8)
        bins[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[2 * i + 1]); // <- here
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[i] = bins[2 * i];
}
