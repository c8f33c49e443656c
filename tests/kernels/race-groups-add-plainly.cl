// rule: data-race
// mode: full
// expect: race on total\[0\].*another group.*barriers do not reach across groups
// launch: probe 64 8
kernel void probe(global int *total, int bad) {
    if (get_local_id(0))
        return;
    if (bad)
        *total += 2; // <- here
    else
        atomic_add(total, 2);
}
