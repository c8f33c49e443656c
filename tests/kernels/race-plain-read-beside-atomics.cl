// rule: data-race
// mode: full
// expect: race on matches
kernel void probe(global int *cells, int bad) {
    local int matches;
    matches = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&matches); // <- here
    if (!bad)
        barrier(CLK_LOCAL_MEM_FENCE);
    cells[get_local_id(0)] = matches; // <- here
}
