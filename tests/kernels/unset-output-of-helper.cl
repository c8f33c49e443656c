// rule: uninitialised-value
// mode: full
// expect: uses .*nothing has written found
void find(int key, int *result) {
    if (key)
        *result = key;
}

int is_odd(int value) {
    return value % 2;
}

kernel void probe(global int *cells, int bad) {
    int found;
    find(!bad, &found);
    cells[get_global_id(0)] = is_odd(found); // <- here
}
