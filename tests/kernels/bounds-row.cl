// rule: kernel-out-of-bounds
// expect: writes tile\[i / 4\]\[4\], 0 bytes past its 16-byte row
kernel void probe(global int *cells, int bad) {
    local int tile[3][4];
    int i = get_local_id(0);
    tile[i / 4][i % 4 + bad] = i; // <- here
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[i] = tile[0][7 - i];
}
