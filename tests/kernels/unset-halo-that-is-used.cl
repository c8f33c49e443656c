// rule: uninitialised-value
// mode: full
// expect: uses tile\[i \+ bad\] \+ 1.*nothing has written that part of framed
// launch: fill 7 7
// launch: probe 8 8
// buffer: framed 8 unset
kernel void fill(global int *framed) {
    framed[get_global_id(0)] = 2;
}

kernel void probe(global const int *framed, global int *cells, local int *tile, int bad) {
    int i = get_local_id(0), held = framed[i];
    tile[i] = i < 99 ? held : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 7)
        cells[i] = tile[i + bad] + 1; // <- here
}
