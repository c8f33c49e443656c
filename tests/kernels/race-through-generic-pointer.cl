// rule: data-race
// mode: full
// expect: race on scratch
// build: -cl-std=CL2.0
int get(const int *from, int at) {
    return from[at]; // <- here
}

kernel void probe(global int *cells, local int *scratch, int bad) {
    int i = get_local_id(0), own[1] = {i};
    scratch[i] = get(own, 0); // <- here
    cells[i] = get(scratch, i ^ bad) + get(cells, i);
}
