// rule: data-race
// mode: full
// expect: call wait_group_events first|race on scratch
kernel void probe(global int *cells, local int *scratch, int bad) {
    int i = get_local_id(0), early = 0;
    event_t copy = async_work_group_copy(scratch, cells + 16, 8, 0); // <- here
    if (bad)
        early = scratch[7 - i]; // <- here
    wait_group_events(1, &copy);
    cells[i] = scratch[7 - i] + early;
}
