// rule: not-finite
// mode: full
// build: -cl-fast-relaxed-math
// expect: infinity|NaN
kernel void probe(global float *pulls, global int *places, int bad) {
    int own = get_global_id(0);
    float sum = 0;
    for (int other = 0; other < 4; other++) {
        float gap = places[other] - places[own] + (bad ? 0 : 0.5f);
        sum += 1 / gap; // <- here
    }
    pulls[own] = 0;
    pulls[own] += (int)(sum * 10 + 0.25f);
}
