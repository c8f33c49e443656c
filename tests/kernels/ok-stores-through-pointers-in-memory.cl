// mode: full
// buffer: fresh 8 unset
typedef struct {
    global int *shared;
    local int *nearby;
    int *own;
} places;

kernel void probe(global int *fresh, global int *cells, local int *scratch) {
    int i = get_local_id(0), own;
    places all = {fresh, scratch, &own};
    all.shared[i] = all.nearby[i] = *all.own = i;
    cells[i] = fresh[i] + scratch[i] + own;
}
