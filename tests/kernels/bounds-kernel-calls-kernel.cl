// rule: kernel-out-of-bounds
// expect: kernel probe writes cells\[64\]
// launch: probe 8 8
// launch: inner 8 8
kernel void inner(global int *values, int bad);

__attribute__((reqd_work_group_size(8, 1, 1))) __kernel void inner(global int *values, int bad) {
    values[get_local_id(0) + bad] = -1; // <- here
}

kernel void probe(global int *cells, int bad) {
    inner(cells + 56, bad);
}
