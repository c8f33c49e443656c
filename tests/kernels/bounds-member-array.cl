// rule: kernel-out-of-bounds
// expect: reads items->weights\[3\], 0 bytes past its 12-byte member array
typedef struct {
    int weights[3], count, more[1];
} item;

kernel void probe(global int *cells, int bad) {
    global item *items = (global item *)cells;
    if (get_local_id(0) == 0)
        cells[40] = items->more[5 + bad] + items->weights[2 + bad]; // <- here
}
