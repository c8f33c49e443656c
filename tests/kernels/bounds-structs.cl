// rule: kernel-out-of-bounds
// expect: writes cells\[64\]
typedef struct {
    int a;
    int b[2];
} triple;
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0) {
        global triple *t = (global triple *)cells;
        t[1] = *t;
        (t + 21)->a = t[2].b[1];
        if (bad)
            t[21].b[0] = 1;
    }
}
