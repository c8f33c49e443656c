// rule: kernel-out-of-bounds
// expect: writes cells\[64\]
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0)
        vstorea_half3_rte((float3)(vload_half(1, (global half *)cells)), 31 + bad, (global half *)cells);
}
