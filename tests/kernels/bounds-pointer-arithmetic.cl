// rule: kernel-out-of-bounds
// expect: writes cells\[64\]
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0)
        for (global char *at = (global char *)(cells + 60), *end = at + 16 + bad; at < end;)
            *at++ = 1;
}
