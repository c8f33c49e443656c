// rule: kernel-out-of-bounds
// expect: reads scratch\[8\]
// build: -cl-std=CL2.0
int at(const int *p, int i) {
    return p[i];
}
kernel void probe(global int *cells, local int *scratch, int bad) {
    int i = get_local_id(0);
    int own[2] = {1, i};
    scratch[i] = i;
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    int *any = i & 1 ? (int *)cells + 9 : own;
    cells[i] = at(any, 1) + at(scratch, 7 + bad);
}
