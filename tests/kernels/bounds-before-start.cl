// rule: kernel-out-of-bounds
// expect: reads cells\[-1\], 4 bytes before
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    int v = cells[i - bad];
    cells[i + 8] = v;
}
