// The process is the program's: its environment, stacks, limits, signals and new memory.
#include "harness.h"

#define UNCHANGED(habit) \
    { \
        "habits " habit " && " PRELOAD "habits " habit " && CLSAN_OPTIONS=kernels=exact " PRELOAD "habits " habit, 0, \
            "^$", "^$" \
    }
#define SURVIVED(habit, errors) \
    { "habits " habit " && clsan run -- habits " habit " && clsan report .", 0, "exit", errors }

static const struct expectation habits[] = {
    UNCHANGED("keeps_environment"),
    UNCHANGED("has_large_handlers"),
    UNCHANGED("has_small_stacks"),
    UNCHANGED("needs_its_mappings"),
    UNCHANGED("has_many_threads"),
    UNCHANGED("limits_its_address_space"),
    {"TOO_MUCH=1 " PRELOAD "habits has_small_stacks", 2, "",
     "^clsan: error\\[buffer-overflow.*habits.c:[0-9]+ in upload"},
    SURVIVED("pages_on_demand", "^clsan: fault: SIGSEGV.*touch_missing_page.*clsan: 0 errors, 0 warnings"),
    // One backtrace for a hundred faults.
    SURVIVED("probes_an_address", "^clsan: fault: [^\n]*\n(  [^\n]*\n)*clsan: 0 errors, 0 warnings"),
    {"throws_on_fault && clsan run -- throws_on_fault", 0, "", "^clsan: fault: .*clsan: 0 errors, 0 warnings"},
    SURVIVED("survives_abort", "^clsan: fault: SIGABRT.*clsan: 0 errors, 0 warnings"),
};

// Puts a script in the place of a helper, beside a copy of the library.
#define WITH_HELPER(name, script) \
    "cp $LIB $BUILD/clsan .; rm -f " name "; printf '#!/bin/sh\\nPATH=/usr/bin:/bin; cd %s; " script "' $PWD >" name \
    "; chmod +x " name ";"
#define UNTIL_ANSWERED \
    "[ -e asking ] || exit; touch helper-started; for i in $(seq 200); do [ -e answered ] && exec touch in-time; " \
    "sleep 0.01; done"

static const struct expectation helpers[] = {
    {WITH_HELPER("clsan-rewrite", UNTIL_ANSWERED) "CLSAN_OPTIONS=kernels=exact LD_PRELOAD=./libclsan.so habits "
                                                  "asks_from_another_thread; ls in-time",
     0},
    {WITH_HELPER("clsan", UNTIL_ANSWERED) "LD_PRELOAD=./libclsan.so habits asks_from_another_thread; ls in-time", 0},
    {WITH_HELPER(
         "clsan-rewrite",
         "sleep 8") "CLSAN_OPTIONS=kernels=exact:timeout=4 LD_PRELOAD=./libclsan.so habits asks_from_another_thread",
     124, "", "error\\[timeout\\][^\n]*after clBuildProgram had taken.*clsan was at work on the call"},
};

// The first run fills the compiler's cache.
#define TIMED_OUT(way) "timeout -s KILL 4 endless " way "; CLSAN_OPTIONS=timeout=6 " PRELOAD "endless " way

static const struct expectation endless_kernels[] = {
    {TIMED_OUT("wait"), 124, "", "error\\[timeout\\][^\n]*clFinish had waited [0-9.]+ s for kernel endless\n"},
    {TIMED_OUT("unordered"), 124, "", "error\\[timeout\\][^\n]*for kernel endless\n"},
    {TIMED_OUT("sleep"), 124, "", "no thread was waiting in it, but kernel endless was running\n"},
    {TIMED_OUT("behind"), 124, "", "error\\[timeout\\][^\n]*for kernel quick, while kernel endless was running\n"},
    {PRELOAD "endless wait & until [ -e launched ]; do sleep 0.1; done; sleep 4; kill $!; wait $!", 128 + SIGTERM, "",
     "stuck-wait[^\n]*for kernel endless\n"},
};

#define FILLED "^new: NaN NaN\nreused: NaN NaN\npinned: NaN NaN\nlargest: NaN NaN\n"

static const struct expectation new_buffers[] = {
    {PRELOAD "new_memory", 0, FILLED "larger: NaN number\nshared: NaN\n$", "^$"},
    {"FAKE_GPU=1 LD_PRELOAD=$LIB:$BUILD/tests/programs/fake_driver.so new_memory", 0,
     FILLED "larger: number number\nshared: NaN\n$", "^$"},
    {"CLSAN_OPTIONS=kernels=off " PRELOAD "new_memory | grep -c NaN", 1, "^0\n$", "^$"},
};

SUITE(process) {
    EXPECT_EACH(suite, new_buffers);
    EXPECT_EACH(suite, habits);
    EXPECT_EACH(suite, helpers);
    EXPECT_EACH(suite, endless_kernels);
}
