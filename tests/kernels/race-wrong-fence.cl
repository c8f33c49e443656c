// rule: data-race
// mode: full
// expect: does not order global memory; give it CLK_GLOBAL_MEM_FENCE
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    cells[i] = 2 * i; // <- here
    barrier(bad ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
    cells[8 + i] = cells[7 - i]; // <- here
}
