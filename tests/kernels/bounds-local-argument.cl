// rule: kernel-out-of-bounds
// expect: writes scratch\[8\], 0 bytes past its 32-byte local buffer.*also: +reads scratch\[8\]
kernel void probe(global int *cells, local int *scratch, int bad) {
    int i = get_local_id(0);
    scratch[i + bad] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[i] = scratch[7 - i + bad];
}
