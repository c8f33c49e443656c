// rule: kernel-out-of-bounds
// expect: reads picture at \(0, 5\)
uint red(read_only image2d_t from, sampler_t how, int row) {
    return read_imageui(from, how, (int2)(0, row)).x; // <- here
}

kernel void probe(global int *cells, read_only image2d_t picture, sampler_t clamping, sampler_t plain, int bad) {
    cells[get_local_id(0)] = red(picture, clamping, 9) + red(picture, plain, 4 + bad);
}
