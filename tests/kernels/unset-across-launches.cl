// rule: uninitialised-value
// mode: full
// expect: nothing has written spectrum\[[0-9]*[13579]\].*written: in part, by widen
// launch: widen 8 8
// launch: probe 8 8
// buffer: spectrum 16 unset
kernel void widen(global int *spectrum, int bad) {
    spectrum[2 * get_global_id(0)] = 1;
    if (!bad)
        spectrum[2 * get_global_id(0) + 1] = 0;
}

kernel void probe(constant int *spectrum, global int *cells) {
    int i = get_global_id(0);
    cells[i] = spectrum[2 * i] + spectrum[2 * i + 1]; // <- here
}
