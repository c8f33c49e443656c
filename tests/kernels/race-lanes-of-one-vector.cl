// rule: data-race
// mode: full
// expect: race on pairs
kernel void probe(global int2 *pairs, int bad) {
    int i = get_global_id(0), own = bad ? i / 2 : i;
    if (i % 2)
        pairs[own].x = 0; // <- here
    else
        pairs[own].y = 0; // <- here
}
