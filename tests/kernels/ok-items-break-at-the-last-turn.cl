kernel void probe(global int *cells) {
    int i = get_local_id(0);
    for (int outer = 0; outer < 2; outer++) {
        int end = 4;
        for (int turn = 0; turn < end; turn++) {
            barrier(CLK_GLOBAL_MEM_FENCE);
            cells[i]++;
            if (i > 3 && turn == 1)
                break;
            if (turn == 1)
                end = 0;
        }
    }
}
