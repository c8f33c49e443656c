// rule: kernel-out-of-bounds
// expect: writes canvas at \([67], 4\), outside the image of 6 x 5
void paint(write_only image2d_t target, int2 at) {
    write_imageui(target, at, 7); // <- here
}

kernel void probe(write_only image2d_t canvas, int bad) {
    int2 at = (int2)(get_global_id(0), 4);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (bad || all(at < get_image_dim(canvas)))
        paint(canvas, at);
}
