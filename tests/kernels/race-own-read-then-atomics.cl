// rule: data-race
// mode: full
// expect: race on counts\[0\]
kernel void probe(global int *counts, global int *cells, int bad) {
    int i = get_global_id(0);
    cells[i] = counts[i + !bad]; // <- here
    atomic_inc(counts); // <- here
}
