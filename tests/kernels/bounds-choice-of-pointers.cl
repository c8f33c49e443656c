// rule: kernel-out-of-bounds
// expect: reads second\[2\]
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    int first[4] = {1, 2, 3, 4}, second[2] = {5, 6}, *p = 0;
    p = i & 1 ? first : second;
    cells[i] = (i > 9 ? 0 : p)[1 + bad] + (p = first)[3];
}
