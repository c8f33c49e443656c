// rule: data-race
// mode: full
// expect: race on cells\[[0-9]+\]
void put(global int *to, int4 point, int is_wide) {
    if (is_wide)
        vstore4(point, 0, to); // <- here
    else
        vstore3(point.xyz, 0, to);
}

kernel void probe(global int *cells, int bad) {
    put(cells + 3 * get_global_id(0), (int4)(1, 2, 3, 4), bad);
}
