// rule: uninitialised-value
// mode: full
// expect: nothing has written bytes\[3\]
// buffer: bytes 1 unset
// launch: probe 1 1
kernel void probe(global uchar *bytes, global uint *cells, int bad) {
    for (int i = 0; i < 4 - bad; i++)
        bytes[i] = i;
    uint word = *(global uint *)bytes;
    cells[0] = (uchar)word + (word >> 8 & 255);
    if (word > 5) // <- here
        cells[1] = 1;
}
