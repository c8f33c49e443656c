// timing=sampled and off, and the note that suggests the first.
// rule: timing-cost
#include "harness.h"

#define SAMPLED "clsan run --timing=sampled -- "
#define OFF "clsan run --timing=off -- "
#define SLOW_TIMES "REJECT=haste LD_PRELOAD=$LIB:$BUILD/tests/programs/libfussy.so "
#define COUNTS(pattern) "clsan log --function '*Kernel' . | grep -c '" pattern "'; "

static const struct expectation samples[] = {
    {SAMPLED "launches 4000; " COUNTS("device [0-9]") COUNTS("device ~[0-9]"), 0,
     "^4000\n[1-3][0-9]{2}\n3[6-8][0-9]{2}\n$", "0 errors, 0 warnings"},
    {SAMPLED "launches 100; " COUNTS("device [0-9]") "clsan report .", 0, "^100\n100\n[^~]*$"},
    {SAMPLED "launches 1000; clsan report .; clsan diff . .; clsan export --format jsonl . | tail -n 300", 0,
     "~: estimated.*\nadd_one +1000 +~[0-9].*add_one +1000 +1000 "
     "+~[0-9].*\"device\":null,[^\n]*\"estimated_ns\":[1-9]"},
    {SAMPLED FIXED "scenarios long_launches_among_short_ones; " COUNTS("rounds=1).*device ~")
         COUNTS("rounds=2000000.*device [0-9]"),
     0, "^[0-9]{3}\n20\n$"},
};

static const struct expectation untimed[] = {
    {OFF "launches 1000; " COUNTS("device") COUNTS("NDRange") "clsan report .", 0,
     "^1000\n0\n1000\n.*\nwaiting +[0-9].*\nadd_one +1000( +-){5}\n", "0 errors, 0 warnings"},
    {OFF "launches 10; clsan report . | grep -c \"devices' time\"", 1, "^10\n0\n$"},
    {OFF "launches 10; clsan diff . .; clsan diff --threshold 5 . .", 2, "add_one +10 +10 +- +- +untimed",
     "--threshold needs device times"},
    {OFF FAULTY "scenarios fault_names_the_launch_among_many", 66, NULL, "store_at\\(cells=buffer#1, index=5000\\)"},
    {OFF FAULTY "scenarios exit_under_a_kernel", 0, NULL, "exit-in-flight"},
    {"clsan run --timing=off --kernels=exact -- " FAULTY "kernel-stencil-reads-before-start; " COUNTS("device"), 1,
     "^0\n$", "kernel-out-of-bounds"},
};

static const struct expectation prices[] = {
    {SLOW_TIMES "launches 1000; clsan report .", 0,
     "note\\[timing-cost\\]: timing 100[0-9] commands has cost this run about [0-9]+ ms.*timing=sampled", "^$"},
    {"CLSAN_OPTIONS=timing=sampled " SLOW_TIMES "launches 1000; clsan report . | grep -c timing-cost", 1,
     "^1000\n0\n$"},
    {PRELOAD "launches 10; clsan report . | grep -c timing-cost", 1, "^10\n0\n$"},
};

SUITE(timing) {
    EXPECT_EACH(suite, samples);
    EXPECT_EACH(suite, untimed);
    EXPECT_EACH(suite, prices);
}
