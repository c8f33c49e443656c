// mode: full
// buffer: fresh 64 unset
// buffer: copies 64 unset
typedef struct __attribute__((packed)) {
    char tag;
    int values[2];
} record;
typedef struct {
    union {
        int whole;
        short halves[2];
    };
} word;

int pick(int takes_first, int first, int second) {
    return takes_first ? first : second;
}

kernel void probe(global int *fresh, global int *copies, global int *cells) {
    int i = get_global_id(0), later, *unset_pointer;
    float3 point, moved;
    float4 wide;
    record own;
    word split;
    copies[i] = fresh[i];
    vstore2(vload2(8 + i, fresh), 8 + i, copies);
    point.xy = 1, point.z = 2;
    wide.xyz = moved = point * 2;
    wide = fabs(wide) + 1;
    own.values[i % 2] = later = 3;
    split.halves[0] = split.halves[1] = 1;
    atomic_xchg(&fresh[40 + i], 1);
    float whole, part = fract(2.5f, &whole);
    switch (i) {
        int skipped;
    default:
        skipped = 1;
        cells[i] = pick(1, later, fresh[i]) + select(fresh[i], 4, 1) + dot(moved, wide.xyz) + own.values[i % 2] +
                   split.whole + fresh[40 + i] + whole + part + skipped;
    }
}
