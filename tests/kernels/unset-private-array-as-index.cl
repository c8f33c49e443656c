// rule: uninitialised-value
// mode: full
// expect: uses order\[i % 4\].*nothing has written order\[3\]
kernel void probe(global int *cells, constant int *table, int bad) {
    int i = get_global_id(0), order[4];
    for (int k = 0; k < 4 - bad; k++)
        order[k] = 3 - k;
    cells[i] = table[order[i % 4] & 3]; // <- here
}
