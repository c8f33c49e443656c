// rule: kernel-out-of-bounds
// expect: reads table\[4\], 0 bytes past its 16-byte buffer
kernel void probe(global int *cells, constant int *table, int bad) {
    if (get_local_id(0) == 0)
        *cells = table[3 + bad];
}
