// rule: divergent-barrier
// mode: full
kernel void probe(global int *cells, local int *scratch, int bad) {
    event_t copy = async_work_group_copy(scratch, cells + 8, 8, 0);
    if (get_local_id(0) >= bad)
        wait_group_events(1, &copy); // <- here
    cells[get_local_id(0)] = 1;
}
