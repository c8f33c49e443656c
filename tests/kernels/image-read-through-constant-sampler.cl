// rule: kernel-out-of-bounds
// expect: reads picture at \(6, 0\)
constant sampler_t plain = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t clamping = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void probe(global int *cells, read_only image2d_t picture, int bad) {
    int far = read_imageui(picture, clamping, (float2)(99.5f, -3.0f)).x;
    cells[get_local_id(0)] = far + read_imageui(picture, plain, (float2)(5.5f + bad, 0.5f)).x; // <- here
}
