typedef struct {
    global int *to;
    int spare[1];
} holder;
void redirect(global int **p, global int *to) {
    *p = to;
}
kernel void probe(global int *cells, int bad) {
#pragma OPENCL FP_CONTRACT OFF
    int i = get_local_id(0);
    int small[2] = {1, 2};
    holder h = {cells + 40};
    global int *p = cells - 1000, *q = cells + 5000;
    redirect(&q, cells + 16);
    p[1000 + i] = sizeof cells[5000] + (&cells[5000] - cells) + i[q] + (i < 2 ? small[i] : 0);
    h.to[i] = *(global int *)((size_t)cells + 252) + (i > 99 && cells[5000]);
    if (i < 4) {
        if (bad)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    switch (i) {
    case 1:
        cells[50] = ({
            int t = cells[51];
            t * 2;
        });
        break;
    default:
        goto end;
    }
end:;
}
