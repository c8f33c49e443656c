// rule: uninitialised-value
// mode: full
// expect: uses .*high.*nothing has written
typedef struct {
    int low, high, spare;
} range;

range make(int is_partial) {
    range own;
    own.low = 1;
    if (!is_partial)
        own.high = 2;
    return own;
}

kernel void probe(global int *cells, int bad) {
    range copy = make(bad);
    cells[get_global_id(0)] = make(1).low + copy.high; // <- here
}
