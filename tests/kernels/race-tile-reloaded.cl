// rule: data-race
// mode: full
// expect: data race on tile\[0\]\[[0-3]\]\[[0-3]\].*other: +work-item \([0-3], [0-3], 0\) of group 0
// launch: probe 4x4 4x4
kernel void probe(global int *cells, global int *sums, int bad) {
    local int tile[2][4][4];
    int x = get_local_id(0), y = get_local_id(1), sum = 0;
    for (int turn = 0; turn < 4; turn++) {
        int side = bad ? 0 : turn % 2;
        tile[side][y][x] = cells[16 * turn + 4 * y + x]; // <- here
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[side][x][y]; // <- here
    }
    sums[4 * y + x] = sum;
}
