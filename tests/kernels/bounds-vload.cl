// rule: kernel-out-of-bounds
// expect: reads cells\[64\]
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0)
        vstore3(vload3(20, cells + 1 + bad), 1, cells);
}
