// clsan is never the reason that a program dies, hangs or changes.
#include "harness.h"

#define HARD(setting, kind) setting " CLSAN_OPTIONS=trace_dir=traces " PRELOAD "hardship " kind
#define RESULT "^20000 -1\n$"
#define ONE_LINE(text) "^clsan: " text "[^\n]*\nclsan: error\\[buffer-overflow\\][^\n]*\n(  [^\n]*\n)*$"

static const struct expectation hardships[] = {
    {"cd /proc; " PRELOAD "hardship", 0, RESULT, ONE_LINE("cannot create the trace")},
    {HARD("", "vanished"), 0, RESULT, ONE_LINE("cannot extend the trace [^\n]*No such file")},
    {HARD("", "file-size"), 0, RESULT, ONE_LINE("cannot extend the trace [^\n]*File too large")},
    {HARD("", "address-space"), 0, RESULT, ONE_LINE("cannot extend the trace [^\n]*Cannot allocate memory")},
    {HARD("", "hoard"), 0, RESULT, "^clsan: cannot extend[^\n]*\nclsan: the process is out of address space[^\n]*\n$"},
    {"clsan run -- hardship descriptors", 66, RESULT, "--> case.h:[0-9]+ in int_at.*1 error"},
    {HARD("", "no-stderr") "; clsan report traces >&2", 0, RESULT, "^hardship[^\n]*\n1 error"},
    {HARD("", "2>&-") "; clsan report traces >&2", 0, RESULT, "^hardship[^\n]*\n1 error"},
    {"cp $LIB .; LD_PRELOAD=$PWD/libclsan.so hardship", 0, RESULT, ONE_LINE("the clsan command is not beside")},
};

static const struct expectation crowds[] = {
    {PRELOAD "threads 16 10 300", 0, "^$", "^$"},
    {"FAKE_GPU=1 LD_PRELOAD=$LIB:$BUILD/tests/programs/fake_driver.so threads 16 100 4", 0, "^$", "^$"},
    {PRELOAD "threads 16 200 1", 0, "^$", "^$"},
    {PRELOAD "churn 1 16 300", 0, "^$", "^$"},
    {"CLSAN_OPTIONS=calls=all:trace_limit=256K " PRELOAD "threads 16 20 50", 0, "^$", "^$"},
};

static const struct expectation random_sequences[] = {
    {"for seed in {1..12}; do random_calls $seed 1500 >bare && " PRELOAD
     "random_calls $seed 1500 | cmp - bare && wc -l <bare || exit; done",
     0, "^([0-9]{3}\n){12}$", "^$"},
    {"for seed in {1..6}; do random_calls $seed 1500 >bare; FAKE_GPU=1 CLSAN_OPTIONS=kernels=exact "
     "LD_PRELOAD=$LIB:$BUILD/tests/programs/fake_driver.so "
     "random_calls $seed 1500 | cmp - bare || exit; done",
     0, "^$", "^$"},
    {"export THREADS=8; for seed in {1..3}; do random_calls $seed 1000 >bare && " PRELOAD
     "random_calls $seed 1000 | cmp - bare && "
     "FAKE_GPU=1 LD_PRELOAD=$LIB:$BUILD/tests/programs/fake_driver.so random_calls $seed 1000 | cmp - bare && "
     "CLSAN_OPTIONS=kernels=exact " PRELOAD "random_calls $seed 1000 | cmp - bare || exit; done",
     0, "^$", "^$"},
    {"for seed in {1..42}; do " PRELOAD "random_calls $seed 100 $((seed + 20)) 2>err >/dev/null || exit;"
     "grep -c '^clsan: ' err; grep -q -e '--> random_calls.c' err || exit; done",
     0, "^(1\n){42}$"},
};

// The program writes a byte to descriptor 3 after each enqueue has returned.
static const struct expectation kills[] = {
    {"RANDOM=1; for round in {1..200}; do rm -f tally *.cltrace; " PRELOAD "threads 4 1000 500 3>tally & "
     "until [ -s tally ]; do sleep 0.002; done; sleep 0.0$((RANDOM % 3))$((RANDOM % 10)); kill -KILL $!; wait $! "
     "2>/dev/null;"
     "traced=$(clsan report threads-$!.cltrace | awk '$1 == \"add_one\" { print $2 }') || exit;"
     "[ $traced -ge $(stat -c %s tally) ] || exit; done; echo $round",
     0, "^200\n$", "^$"},
};

static const struct expectation fuzz_findings[] = {
    {"for corpus in $ROOT/tests/fuzz/corpus/*; do $BUILD/tests/replay/${corpus##*/} $corpus/* 2>/dev/null | tail -1 || "
     "exit; done",
     0, "^([1-9][0-9]* replayed\n){4}$"},
};

SUITE(stress) {
    EXPECT_EACH(suite, hardships);
    EXPECT_EACH(suite, crowds);
    EXPECT_EACH(suite, random_sequences);
    EXPECT_EACH(suite, kills);
    EXPECT_EACH(suite, fuzz_findings);
}
