// rule: data-race
// mode: full
// expect: race on count\[0\].*atomically
// launch: probe 64 8
kernel void probe(global int *count, int bad) {
    if (bad && !get_global_id(0))
        *count = 0; // <- here
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(count); // <- here
}
