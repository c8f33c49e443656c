kernel void probe(global int *cells) {
    int i = get_local_id(0);
    switch (i % 3) {
    case 0:
        cells[i]++;
    case 1:
    case 2:
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    cells[i]++;
}
