// rule: divergent-barrier
void sync(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    if (cells[i] < 8 - bad)
        sync(); // <- here
    cells[i + 8] = 1;
}
