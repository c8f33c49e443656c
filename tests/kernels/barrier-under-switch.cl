// rule: divergent-barrier
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    switch (i / (8 - bad) - 1) {
    case 0:
        cells[i] = 2;
        break;
    case -1:
        barrier(CLK_LOCAL_MEM_FENCE); // <- here
        cells[i] = 1;
    }
}
