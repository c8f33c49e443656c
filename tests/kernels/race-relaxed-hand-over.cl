// rule: data-race
// mode: full
// expect: race on shares
// build: -cl-std=CL3.0
// launch: probe 4 1
kernel void probe(global int *shares, global atomic_int *tickets, int bad) {
    shares[get_group_id(0)] = 2; // <- here
    int ticket = bad ? atomic_fetch_add_explicit(tickets, 1, memory_order_relaxed, memory_scope_device)
                     : atomic_fetch_add_explicit(tickets, 1, memory_order_acq_rel, memory_scope_device);
    if (ticket == 3)
        shares[8] = shares[0] + shares[1] + shares[2] + shares[3]; // <- here
}
