typedef int __attribute__((aligned(1))) loose_int;
typedef struct __attribute__((packed)) {
    char tag;
    long value;
} record;

kernel void probe(global uchar *cells) {
    int i = get_local_id(0);
    global record *records = (global record *)(cells + 101);
    global loose_int *loose = (global loose_int *)(cells + 201);
    records[i].value = vload4(0, (global int *)cells + 1).y + loose[i];
}
