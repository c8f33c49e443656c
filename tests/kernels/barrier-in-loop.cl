// rule: divergent-barrier
kernel void probe(global int *cells, int bad) {
    for (int at = get_local_id(0); at < 24 - bad; at += 8) {
        cells[at]++;
        barrier(CLK_GLOBAL_MEM_FENCE); // <- here
    }
}
