// rule: divergent-barrier
void sync(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    if (i >= 8 - bad)
        return;
    sync(); // <- here
    cells[i] = 1;
}
