// mode: full
void butterfly(float2 *first, float2 *second) {
    *second = *first - *second;
    *first = 2.0f * *first - *second;
}

kernel void probe(global int *cells, local int *scratch) {
    int i = get_local_id(0), is_busy = i < 5;
    float2 low, high;
    if (is_busy)
        low = cells[i], high = cells[i + 8];
    butterfly(&low, &high);
    scratch[i] = low.x + fabs(high.y);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_busy)
        cells[i] = scratch[4 - i];
}
