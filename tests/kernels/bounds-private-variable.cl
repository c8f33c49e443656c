// rule: kernel-out-of-bounds
// expect: reads through word, 0 bytes past its 4-byte private variable
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    int word = i << 24;
    cells[i] = ((uchar *)&word)[3 + bad];
}
