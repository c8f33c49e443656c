// buffer: records 32 unset
typedef struct {
    int value, spare[3];
} record;

kernel void probe(global record *records) {
    record own;
    own.value = 1;
    ((int *)&own)[1] = (size_t)records >> 4;
    barrier(CLK_LOCAL_MEM_FENCE);
    records[get_local_id(0)] = own;
}
