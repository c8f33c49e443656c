// rule: kernel-out-of-bounds
// expect: writes cells\[64\]
// build: -cl-fast-relaxed-math
#define HAS(name) cl_khr_##name
kernel void probe(global int *cells, int bad) {
    if (get_local_id(0) == 0) {
#if defined(__FAST_RELAXED_MATH__) && true
        cells[63 + bad] = 0;
#endif
#if HAS(fp16)
        cells[1] = 0;
#endif
#ifdef cl_khr_fp64
        cells[2] = 0;
#endif
#if defined __NV_CL_C_VERSION || defined(__SPIR__) || FLT_DIG != 6
        cells[3] = 0;
#endif
#ifndef M_PI_F
        cells[4] = 0;
#endif
        cells[5] = __OPENCL_VERSION__ + CLK_ADDRESS_CLAMP + __LINE__;
    }
}
