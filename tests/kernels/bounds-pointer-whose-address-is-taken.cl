// rule: kernel-out-of-bounds
// expect: reads cells\[64\]
int take(global int **cursor) {
    return *(*cursor)++; // <- here
}

kernel void probe(global int *cells, int bad) {
    global int *cursor = cells + 62 + bad;
    int first = take(&cursor);
    cells[get_local_id(0)] = first + take(&cursor);
}
