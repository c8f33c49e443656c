// rule: uninitialised-value
// mode: full
// expect: uses nearest, whose value is uninitialised.*a private variable
kernel void probe(global int *cells, int bad) {
    int i = get_global_id(0), nearest;
    if (i >= bad)
        nearest = i;
    cells[i] = nearest; // <- here
}
