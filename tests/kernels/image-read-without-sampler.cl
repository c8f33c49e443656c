// rule: kernel-out-of-bounds
// expect: reads picture at \(0, -1\)
kernel void probe(global int *cells, read_only image2d_t picture, int bad) {
    cells[get_local_id(0)] = read_imageui(picture, (int2)(0, -bad)).x; // <- here
}
