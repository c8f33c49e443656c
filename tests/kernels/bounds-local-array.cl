// rule: kernel-out-of-bounds
// expect: writes through tile, 0 bytes past its 32-byte local array
kernel void probe(global int *cells, int bad) {
    local int tile[2][4], other[8];
    int i = get_local_id(0);
    other[i] = 1;
    tile[0][i + bad] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[i] = tile[i / 4][i % 4] + other[7 - i];
}
