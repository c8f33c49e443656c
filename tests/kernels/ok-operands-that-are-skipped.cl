// mode: full
// launch: probe 16 16
#define LEAST(a, b) (isnan(a) || isnan(b) ? a + b : fmin(a, b))

kernel void probe(global float *in, global float *out, int bad) {
    local float least[16];
    int own = get_local_id(0);
    least[own] = own == 5 ? NAN : in[own];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < 8)
        least[own] = LEAST(least[own], least[own + 8]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < 4)
        least[own] = LEAST(least[own], least[own + 4]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[own] = own < 4 && isnan(least[own]) ? -1 : least[own];
}
