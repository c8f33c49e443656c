// rule: divergent-barrier
// expect: kernel probe has a barrier that some work-items of a group reach more often than others
kernel void probe(global int *cells, local int *scratch, int bad) {
    int i = get_local_id(0);
    scratch[i] = i;
    if (i < 8 - bad) {
        barrier(CLK_LOCAL_MEM_FENCE); // <- here
        cells[i] = scratch[0];
    }
}
