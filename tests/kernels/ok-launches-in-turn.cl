// mode: full
// launch: probe 8 4
// launch: probe 32 8
// launch: probe 16 2
kernel void probe(global int *cells) {
    cells[get_global_size(0) - 1 - get_global_id(0)] += get_global_id(0);
}
