// rule: divergent-barrier
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    for (int turn = 0; turn < 4; turn++) {
        barrier(CLK_GLOBAL_MEM_FENCE); // <- here
        cells[8 * turn + i]++;
        if (i > 3 && turn == 3 - 2 * bad)
            break;
    }
}
