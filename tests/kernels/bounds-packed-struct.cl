// rule: kernel-out-of-bounds
// expect: writes cells\[64\]
struct __attribute__((packed)) odd {
    char c;
    int i;
    short s[1];
};
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0) {
        global struct odd *o = (global struct odd *)cells;
        o->i = o[1].s[bad - bad];
        o[35 + bad].i = 7;
    }
}
