// rule: data-race
// mode: full
// expect: race on flag
kernel void probe(global int *cells, int bad) {
    local int flag;
    int i = get_local_id(0);
    if (i < 8 - bad)
        flag = 5; // <- here
    cells[i] = flag; // <- here
}
