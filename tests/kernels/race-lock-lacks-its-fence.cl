// rule: data-race
// mode: full
// expect: race on total
// launch: probe 8 1
kernel void probe(volatile global int *lock, volatile global int *total, int bad) {
    while (*lock || atomic_cmpxchg(lock, 0, 1))
        continue;
    *total += 3; // <- here
    if (!bad)
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(lock, 0);
}
