// rule: data-race
// mode: full
// expect: race on bytes\[[0-7]\]
kernel void probe(global uchar *bytes, int bad) {
    int i = get_global_id(0);
    bytes[i] = 3 * i; // <- here
    bytes[8 + i] = bytes[i ^ bad]; // <- here
}
