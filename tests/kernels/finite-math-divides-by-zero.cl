// rule: not-finite
// mode: full
// expect: gets (a NaN|an infinity) from 1 / gap.*-cl-finite-math-only
// build: -cl-finite-math-only
kernel void probe(global int *cells, int bad) {
    float gap = cells[get_global_id(0)] + !bad, pull = 1 / gap; // <- here
    cells[get_global_id(0)] = (float2)(pull * 2, 1).x > 0.3f;
}
