// rule: kernel-out-of-bounds
// expect: reads primes\[3\], 0 bytes past its 12-byte constant array
constant int primes[] = {2, 3, 5};
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0)
        *cells = primes[2 + bad];
}
