// rule: kernel-out-of-bounds
// expect: writes cells\[100000[0-7]\].*; 7 more accesses at this line
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    cells[i + bad * 1000000] += 2;
}
