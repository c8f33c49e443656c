// rule: data-race
// mode: full
// expect: call mem_fence
// launch: probe 64 8
// buffer: shares 8 unset
kernel void probe(volatile global int *shares, global int *tickets, global int *total, int bad) {
    local int is_last;
    if (!get_local_id(0)) {
        shares[get_group_id(0)] = get_group_id(0); // <- here
        mem_fence(bad ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);
        is_last = atomic_inc(tickets) == 7;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_last)
        atomic_add(total, shares[get_local_id(0)]); // <- here
}
