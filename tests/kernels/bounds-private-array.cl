// rule: kernel-out-of-bounds
// expect: reads own\[3\], 0 bytes past its 12-byte private array
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    int own[3] = {i, cells[i], 3};
    cells[i] = own[2 + bad];
}
