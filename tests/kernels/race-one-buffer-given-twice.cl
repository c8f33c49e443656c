// rule: data-race
// mode: full
// expect: is the same memory as.*give it two buffers
kernel void probe(global const int *cells, global int *cells_again, int bad) {
    int i = get_global_id(0);
    cells_again[i] = cells[i + bad] + 1; // <- here
}
