// rule: uninitialised-value
// mode: full
// expect: nothing has written cells\[7\]
// launch: copy 8 8
// launch: probe 8 8
kernel void copy(global int *cells, local int *scratch, int bad) {
    if (get_local_id(0) < 8 - bad)
        scratch[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copy = async_work_group_copy(cells, scratch, 8, 0);
    wait_group_events(1, &copy);
}

kernel void probe(global int *cells) {
    cells[get_global_id(0)] *= 2; // <- here
}
