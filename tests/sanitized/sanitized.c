// The library, built with AddressSanitizer and UBSan or with ThreadSanitizer, on the other tests' programs.
#include "../suites/harness.h"

// Without address randomisation, some of whose layouts these runtimes cannot start in.
#define UNDER(runtime) \
    "setarch -R env LD_PRELOAD=$(cc -print-file-name=lib" runtime ".so):$BUILD/" runtime "/libclsan.so:$BEHIND "
#define ASAN "ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:exitcode=99 UBSAN_OPTIONS=exitcode=99 " UNDER("asan")
#define TSAN "TSAN_OPTIONS=ignore_noninstrumented_modules=1:die_after_fork=0 " UNDER("tsan")
#define CHURN(under) \
    under "churn 1 8 200 && CLSAN_OPTIONS=kernels=exact " under \
          "churn 2 8 200 && export FAKE_GPU=1 BEHIND=$BUILD/tests/programs/fake_driver.so && " under "churn 3 8 200"
#define ONLY_FINDINGS "^((clsan: |  )[^\n]*\n)*$"

static const struct expectation with_address[] = {
    {ASAN "threads 16 5 100", 0, "^$", "^$"},
    {"THREADS=8 " ASAN "random_calls 1 600", 0, NULL, "^$"},
    {CHURN(ASAN), 0, "^$", "^$"},
    {"for seed in {1..14}; do " ASAN "random_calls $seed 600 300 || exit; done", 0, NULL, ONLY_FINDINGS},
    {"CLSAN_OPTIONS=calls=all:trace_limit=256K:leaks=all " ASAN "launches 20000 early", 0, "^20000\n$", ONLY_FINDINGS},
    {"CLSAN_OPTIONS=kernels=exact " ASAN "generated 1", 0, NULL, ONLY_FINDINGS},
    {"for name in $(" FIXED
     "scenarios | awk -F'\\t' '$2 ~ /^(call-|invalid|released|buffer|kernel-arg|work|build|unordered|bad-un)/ && !$3 "
     "&& !$4 { print $1 }');"
     "do " ASAN FAULTY
     "scenarios $name >/dev/null 2>>log; [ $? != 99 ] || echo $name; done; grep -c '^clsan: [ew]' log",
     0, "^[0-9]{2,}\n$"},
};

static const struct expectation with_threads[] = {
    {TSAN "threads 16 5 100", 0, "^$", "^$"},
    {"CLSAN_OPTIONS=calls=all:trace_limit=256K " TSAN "threads 8 5 100", 0, "^$", "^$"},
    {"CLSAN_OPTIONS=kernels=exact " TSAN "threads 8 2 100", 0, "^$", "^$"},
    {TSAN "random_calls 1 600 300", 0, NULL, ONLY_FINDINGS},
    {"THREADS=8 " TSAN "random_calls 1 600", 0, NULL, "^$"},
    {CHURN(TSAN), 0, "^$", "^$"},
};

SUITE(sanitized) {
    EXPECT_EACH(suite, with_address);
    EXPECT_EACH(suite, with_threads);
}
