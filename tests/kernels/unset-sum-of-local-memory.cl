// rule: uninitialised-value
// mode: full
// expect: nothing has written (that part of )?sums
kernel void probe(global int *cells, local int *sums, int bad) {
    int i = get_local_id(0);
    if (i < 8 - bad)
        sums[i] = i;
    for (int step = 4; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < step)
            sums[i] += sums[i + step];
    }
    if (!i)
        *cells = *sums; // <- here
}
