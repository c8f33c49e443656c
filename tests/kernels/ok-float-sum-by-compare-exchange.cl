// mode: full
// launch: probe 64 8
kernel void probe(volatile global float *sum) {
    union {
        uint bits;
        float value;
    } seen, wanted;
    do {
        seen.value = *sum;
        wanted.value = seen.value + 0.5f;
    } while (atomic_cmpxchg((volatile global uint *)sum, seen.bits, wanted.bits) != seen.bits);
}
