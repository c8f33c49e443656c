// rule: kernel-out-of-bounds
// expect: writes cells\[64\].*7 more
kernel void probe(global int *cells, int bad) {
    atomic_add(&cells[63 + bad], 2);
}
