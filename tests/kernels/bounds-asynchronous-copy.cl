// rule: kernel-out-of-bounds
// expect: writes scratch\[8\]
kernel void probe(global int *cells, local int *scratch, int bad) {
    event_t e = async_work_group_copy(scratch, cells + 9, 8 + bad, 0);
    wait_group_events(1, &e);
    int i = get_local_id(0);
    cells[i] = scratch[i];
}
