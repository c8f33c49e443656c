// mode: full
// launch: probe 16 16
kernel void probe(global int *in, global int *out, int bad) {
    local int staged[16];
    int own = get_local_id(0), value;
    if (own < 4)
        value = in[own] + 1;
    staged[own] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    int other;
    if (own >= 12)
        other = staged[15 - own];
    barrier(CLK_LOCAL_MEM_FENCE);
    staged[own] = other;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[own] = staged[12 + own % 4];
}
