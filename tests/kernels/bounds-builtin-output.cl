// rule: kernel-out-of-bounds
// expect: writes cells\[64\]
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0)
        *cells = as_int(frexp(as_float(cells[9] << 27), cells + 63 + bad));
}
