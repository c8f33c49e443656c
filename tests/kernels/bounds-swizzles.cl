// rule: kernel-out-of-bounds
// expect: writes cells\[64\]
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0) {
        global int4 *v = (global int4 *)cells;
        v[2] = (int4)v[1].y;
        v[3].lo = (int2)(v[4].w, 1).yx;
        v[15 + bad].xz = v[0].hi;
    }
}
