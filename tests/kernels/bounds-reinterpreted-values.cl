// rule: kernel-out-of-bounds
// expect: reads cells\[64\]
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    float limit = FLT_MIN_EXP * as_float(cells[i + 56 + bad] << 20); // <- here
    cells[i] = as_int(limit) + (cells[i + 8] > INT_MIN) + isnan(NAN) + (cells != NULL) + (cells[i + 16] ?: 1);
}
