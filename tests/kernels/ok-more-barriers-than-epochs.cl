// mode: full
kernel void probe(global int *cells, local int *scratch) {
    int i = get_local_id(0), value = i;
    for (int turn = 0; turn < 1500; turn++) {
        scratch[i] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value += scratch[(i + 1) % 8] % 3;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    cells[i] = value;
}
