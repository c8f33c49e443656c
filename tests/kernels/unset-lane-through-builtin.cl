// rule: uninitialised-value
// mode: full
// expect: uses 8 . parts.y
kernel void probe(global int *cells, int bad) {
    float4 numbers, wholes;
    numbers.xzw = 4.25f;
    if (!bad)
        numbers.y = 1.5f;
    float4 parts = fract(numbers, &wholes);
    cells[get_global_id(0)] = 8 * parts.y; // <- here
}
