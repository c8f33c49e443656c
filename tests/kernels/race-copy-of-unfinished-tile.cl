// rule: data-race
// mode: full
// expect: a group copies from it|its group copies from it
kernel void probe(global int *cells, local int *scratch, int bad) {
    scratch[get_local_id(0)] = 4; // <- here
    barrier(bad ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
    event_t copy = async_work_group_copy(cells, scratch, 8, 0); // <- here
    wait_group_events(1, &copy);
}
