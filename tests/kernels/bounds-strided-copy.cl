// rule: kernel-out-of-bounds
// expect: reads cells\[64\]
kernel void probe(global int *cells, local int *scratch, int bad) {
    event_t e = async_work_group_strided_copy(scratch, cells + 14 + bad, 8, 7, 0);
    wait_group_events(1, &e);
    int i = get_local_id(0);
    cells[i] = scratch[i];
}
