// rule: kernel-out-of-bounds
// expect: kernel probe reads cells\[64\], 0 bytes past its 256-byte buffer.  --> probe source, line [0-9]+, in work-item \(7, 0, 0\).*enqueued at run_kernel.c.*buffer#1: 256 bytes
kernel void probe(global int *cells, int bad) {
    int i = get_local_id(0);
    cells[i] = cells[i + 56 + bad]; // <- here
}
