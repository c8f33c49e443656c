// rule: kernel-out-of-bounds
// expect: writes cells\[64\]
// build: -cl-std=CL1.1
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0)
        cells[63 + bad] = 1;
}
