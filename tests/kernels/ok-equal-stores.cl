// mode: full
// launch: probe 64 8
typedef struct {
    char tag;
    int value;
} record;

kernel void probe(global int *flags, global int4 *vectors, global record *records, global int *cells) {
    local int table[4];
    record own;
    own.tag = 0;
    own.value = 9;
    for (int i = 0; i < 4; i++)
        table[i] = i * i;
    *flags = 1;
    vectors->y = 2;
    vectors[1] = 3;
    if (flags[1] < 0)
        *records = own;
    cells[get_global_id(0)] = table[get_local_id(0) % 4];
}
