// rule: misaligned-access
// expect: reads through scratch at byte offset 4, which lacks the 16-byte alignment
kernel void probe(global int *cells, local int *scratch, int bad) {
    int i = get_local_id(0);
    scratch[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[i] = (*(local int4 *)(scratch + bad)).w; // <- here
}
