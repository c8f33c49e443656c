// The demo's kernel: turns a matrix by half a circle.
kernel void rotate_half(global const int *from, global int *to) {
    to[get_global_size(0) - 1 - get_global_id(0)] = from[get_global_id(0)];
}
