// mode: full
kernel void probe(global int *cells, local int *scratch) {
    int i = get_local_id(0);
    scratch[i] = cells[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[7 - i] = scratch[i];
}
