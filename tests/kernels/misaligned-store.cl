// rule: misaligned-access
// expect: writes through cells at byte offset [0-9]+, which lacks the 8-byte alignment
kernel void probe(global uchar *cells, int bad) {
    global uchar *record = cells + 32 * get_global_id(0);
    *(global ulong *)(record + 8 + 4 * bad) = 5; // <- here
}
