// rule: kernel-out-of-bounds
// expect: reads cells\[64\]
int last(global int[], int);
global int *skip(global int *p, int n) {
    return p + n;
}
int zero(void) {
    return 0;
}
int last(global int values[], int n) {
    return values[zero() + n - 1];
}
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0)
        skip(cells, 1)[zero()] = last(skip(skip(cells, 30), 30), 4 + bad);
}
