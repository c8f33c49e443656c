// kernels=exact and full on kernels that we did not write, and beside Oclgrind.
#include "../suites/harness.h"

#define PIGLIT_TESTS "/usr/lib/*/piglit/tests/cl/program/execute/"
#define PYTEST \
    "PYOPENCL_TEST=0 /usr/bin/python3 -m pytest -p no:cacheprovider -q /usr/share/doc/python-pyopencl-doc/examples/"
#define UNCHANGED(mode, command, filter) \
    { \
        "export OPENCV_OPENCL_DEVICE=:CPU:; echo '" command "' >job;" \
        "diff <(bash job" filter ") <(clsan run --kernels=" mode " -- bash job 2>err" filter ") && tail -1 err", \
            0, "^clsan: 0 errors, [0-9]+ warnings?[^;]*; ([0-9]+) of \\1 kernels had " mode " checks" \
    }

static const struct expectation checked_clients[] = {
    UNCHANGED("exact", "/usr/bin/python3 $ROOT/tests/clients/umat.py", ""),
    UNCHANGED("exact", "c++ -w $ROOT/tests/clients/sparse.cpp -lOpenCL -o sparse.$$ && ./sparse.$$", ""),
    UNCHANGED("exact",
              "for filter in avgblur_opencl=3 deshake_opencl sobel_opencl transpose_opencl unsharp_opencl; do "
              "ffmpeg -v error -init_hw_device opencl=cl:0.0 -filter_hw_device cl -f lavfi -i testsrc=s=96x64:d=0.12 "
              "-vf format=rgba,hwupload,$filter,hwdownload,format=rgba -f md5 - || exit; done",
              ""),
    UNCHANGED("exact", "clblast_test_xaxpy -q; clblast_test_xdot -q", ""),
    UNCHANGED("exact",
              PYTEST "test_a{rray,lgorithm}.py -k \"test_arange or test_copy_if or test_sum or test_struct_reduce\"",
              " | grep -oE '[0-9]+ (passed|failed)'"),
    UNCHANGED("exact",
              "for test in " PIGLIT_TESTS
              "{calls-struct,local-memory,i32-stack-array,negative-private-base-pointer,program-scope-arrays,"
              "switch-case,vector-store-int4,builtin/atomic/atomic_add-global}.cl; do "
              "/usr/lib/*/piglit/bin/cl-program-tester $test; done",
              " | grep PIGLIT:"),
    UNCHANGED("full", "/usr/bin/python3 $ROOT/tests/clients/umat.py", ""),
    UNCHANGED("full", "c++ -w $ROOT/tests/clients/sparse.cpp -lOpenCL -o sparse.$$ && ./sparse.$$", ""),
    UNCHANGED("full", "clblast_test_xdot -q", ""),
};

// tests/suites/exact.c holds clsan to what the generator says. This holds the generator to Oclgrind.
static const struct expectation second_opinion[] = {
    {"for seed in {1..6}; do BUILD_OPTIONS=-cl-opt-disable oclgrind generated $seed >said 2>found;"
     "diff <(grep -v gives said | cut -d' ' -f1 | sort) <(grep -oP 'Kernel: \\K.*' found | sort -u) || exit;"
     "clsan run --kernels=exact -- generated $seed 2>&1 >checked | grep -oP 'kernel \\Kk\\d+ (reads|writes)' >named;"
     "diff named <(grep -v gives said | cut -d' ' -f1,2) && diff checked said && cat named || exit; done | wc -l",
     0, "^[2-5][0-9]\n$"},
};

SUITE(exact) {
    EXPECT_EACH(suite, checked_clients);
    EXPECT_EACH(suite, second_opinion);
}
