// rule: uninitialised-value
// mode: full
// expect: uses scaled.x . scaled.z.*nothing has written point
kernel void probe(global int *cells, int bad) {
    int4 point;
    point.xy = (int2)(1, 2);
    if (!bad)
        point.hi.x = 3;
    int4 scaled = 2 * point + point.xxxx;
    cells[get_global_id(0)] = scaled.x + scaled.z; // <- here
}
