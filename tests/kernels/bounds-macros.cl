// rule: kernel-out-of-bounds
// expect: writes cells\[64\].*line [0-9]+.*PUT\(LAST \+ bad\)
// build: -DLAST=63 -D AT(i)=cells[i] -DTEXT="a" -D ROUNDS=2
#define PUT(i) AT(i) = sizeof(int)
kernel void probe(global int *cells, int bad) {
#pragma unroll ROUNDS
    for (int i = 0; i < ROUNDS; i++)
        if (get_local_id(0) == 0)
            PUT(LAST + bad);
}
