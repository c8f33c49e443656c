// mode: full
kernel void probe(global int4 *vectors, global int *cells, read_only image2d_t picture) {
    int i = get_global_id(0), other = cells[i];
    int4 own = (int4)(other), *same = &own;
    vectors[i] = (int4)(cells[i + 8]);
    cells[16 + i] = read_imageui(picture, (int2)(2)).x + (own = *same + (int4)(3)).y;
}
