// rule: kernel-out-of-bounds
// expect: writes cells\[64\]
typedef struct {
    global int *data;
    int stride;
} view;

void put(view to, int row, int value) {
    to.data[row * to.stride] = value; // <- here
}

kernel void probe(global int *cells, int bad) {
    view column = {cells + 7 + bad, 8};
    put(column, get_local_id(0), 1);
}
