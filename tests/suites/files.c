// clsan leaves the program its disk and its files, and keeps the trace going where it can.
#include "harness.h"

#define RESULT "^20000 -1\n"
#define SMALL_DISK "LD_PRELOAD=$LIB:$BUILD/tests/programs/libsmalldisk.so "
#define HARDSHIP "CLSAN_OPTIONS=trace_dir=traces " PRELOAD "hardship "
#define KEEPS_NEWEST \
    "clsan: the trace [^\n]* cannot grow beyond [0-9]+ KiB \\(half of the free space[^\n]*newest calls[^\n]*\n"
#define TRUNCATED "^clsan: the trace [^\n]* was truncated[^\n]*\nclsan: error\\[buffer-overflow\\][^\n]*\n(  [^\n]*\n)*"
#define ON_DISK(options, command) \
    "mkdir disk; unshare -rm bash -c 'mount -t tmpfs -o " options " none disk && cd disk && " command "'"

static const struct expectation small_disks[] = {
    {SMALL_DISK "hardship; stat -c %s *; clsan report .", 0,
     RESULT
     "524288\n[^\n]*oldest calls were dropped to stay within 512 KiB[^\n]*\n1 error.*Last calls.*clEnqueueReadBuffer",
     "^" KEEPS_NEWEST "clsan: error"},
    {SMALL_DISK "launches 30000 early; clsan report .", 0,
     "\n1 error.*buffer#1: 64 bytes.*Seen 3 times.*clReleaseContext"},
    {SMALL_DISK "launches 30000 midway; clsan report .", 0,
     "\n1 error.*buffer#1: 64 bytes.*Seen 3 times.*clReleaseContext"},
    {SMALL_DISK "launches 30000 kill; clsan log --last 1 .", 0, "clFinish[^\n]* at launches.c"},
    {"CLSAN_OPTIONS=trace_limit=1G " SMALL_DISK "launches 30000 mistake; stat -c %s *; clsan report .", 0,
     "^30000\n524288\n.*\n1 error", "^" KEEPS_NEWEST "clsan: error"},
    {"COMMAND='prlimit --pid $PPID --fsize=500000' " HARDSHIP "shell; clsan report traces", 0,
     RESULT "[^\n]*oldest calls[^\n]*\n1 error", "cannot grow beyond 448 KiB \\(File too large\\)"},
};

static const struct expectation real_disks[] = {
    {ON_DISK("size=1m", PRELOAD "hardship && head -c 512K /dev/zero >own && clsan report ."), 0, RESULT ".*\n1 error",
     "^" KEEPS_NEWEST},
    // Each would take half of what the others leave, and so four fifths in all.
    {ON_DISK("size=8m", "mkfifo up; exec 3<>up; for i in 1 2 3 4; do " PRELOAD "launches 1 forever >&3 2>&3 & done;"
                        "grep -m4 -c newest <&3; kill $(jobs -p); wait; head -c 3M /dev/zero >own"),
     0, "^4\n$"},
    {ON_DISK("size=4k", "echo >own && " PRELOAD "hardship"), 0, RESULT,
     "^clsan: cannot create the trace [^\n]*No space left[^\n]*\nclsan: error"},
    {ON_DISK("ro", PRELOAD "hardship"), 0, RESULT,
     "^clsan: cannot create the trace [^\n]*Read-only[^\n]*\nclsan: error"},
};

// Whether the trace has just begun to drop calls or has gone round often, what it keeps is the end of the run, whole.
static const int launch_counts[] = {9000, 11000, 13000, 15000, 17000, 40000};

START_TEST(kept_and_dropped_calls_add_up) {
    int count = launch_counts[_i];
    shell("mkdir all part; cd all; " PRELOAD "launches %d midway; cd ../part; " SMALL_DISK "launches %d midway", count,
          count);
    const char *names = "| grep -v '[*]' | grep -oP '^ *\\S+ \\d+ \\K\\w+'";
    struct result all = shell("clsan log all %s", names), part = shell("clsan log part %s", names);
    size_t left_out = strlen(all.out) - strlen(part.out), dropped = 0;
    assert_same_output(all.out + left_out, part.out);
    for (size_t i = 0; i < left_out; i++)
        dropped += all.out[i] == '\n';
    ASSERT_MATCHES(part.err, formatted("^clsan: [^ ]* the %zu oldest calls were dropped", dropped));
    const char *report = shell("clsan report part").out;
    ck_assert_str_eq(rules_in(report), "buffer-overflow");
    ck_assert_msg(!matches(report, "never|damaged"), "%.3000s", report);
}

static const struct expectation truncations[] = {
    {"COMMAND='truncate -s 0 traces/*' " HARDSHIP "shell; stat -c %s traces/*", 0, RESULT "0\n$", TRUNCATED "$"},
    {"COMMAND='truncate -s 20000 traces/*' " HARDSHIP "shell; clsan report traces", 0,
     RESULT "[^\n]*the file is truncated[^\n]*\n1 error", TRUNCATED},
    {"COMMAND='truncate -s 0 *.cltrace' clsan run --trace-limit=256K -- hardship shell", 66, RESULT,
     TRUNCATED "clsan: 1 error"},
    {"COMMAND='for trace in traces/*; do echo mine >$trace; done' " HARDSHIP "shell; stat -c %s traces/*", 0,
     RESULT "5\n$", TRUNCATED "$"},
};

static const struct expectation interruptions[] = {
    {HARDSHIP "descriptors; clsan report traces", 0, RESULT "[^;\n]*\n1 error.*add_one +20000 ", "^clsan: error"},
    {HARDSHIP "no-descriptors-for-a-while; clsan report traces", 0, RESULT "[^;\n]*\n1 error.*add_one +20000 ",
     "^clsan: error"},
    {HARDSHIP "away; clsan report traces | grep -v '^  '", 0,
     RESULT "[^;\n]*; [0-9]+ calls, 0 errors and 0 warnings could not be recorded\n1 error[^\n]*\n\nclsan: "
            "error[^\n]*\n\nLast calls.*add_one +1[0-9]{4} ",
     "^clsan: cannot extend the trace [^\n]*No such file[^\n]*\nclsan: error"},
    {"COMMAND='mv traces elsewhere' " HARDSHIP "shell; clsan report elsewhere; clsan export --format junit elsewhere",
     0, "tracing stopped early[^\n]*1 error and 0 warnings could not be recorded\n1 error.*failures=\"1\""},
};

#define FINDING "clsan: error\\[buffer-overflow\\]"

static const struct expectation redirections[] = {
    {"clsan run -- redirects reuse; echo $?; cat target; clsan report .", 0, "^66\nown\nredirects.*" FINDING,
     "^clsan: 1 error"},
    {"clsan run --trace-dir=/proc/none -- redirects reuse; echo $?; cat target", 0, "^66\nown\n$"},
    {PRELOAD "redirects reuse 2>&-; cat target", 0, "^own\n$"},
    {PRELOAD "redirects dup2; cat target", 0, "^own\n" FINDING, "^$"},
    {PRELOAD "redirects dup2 2>&-; cat target", 0, "^own\n" FINDING},
    {PRELOAD "redirects dup3; cat target", 0, "^own\n" FINDING, "^$"},
    {PRELOAD "redirects freopen; cat target", 0, "^own\n" FINDING, "^$"},
    {PRELOAD "redirects vfork; cat target", 0, "^own\n$", "^" FINDING},
};

SUITE(files) {
    EXPECT_EACH(suite, small_disks);
    if (shell("unshare -rm mount -t tmpfs none .").status == 0)
        EXPECT_EACH(suite, real_disks);
    else
        puts("this machine allows no private mounts, so a full disk is only simulated");
    ADD_EACH(suite, kept_and_dropped_calls_add_up, launch_counts);
    EXPECT_EACH(suite, truncations);
    EXPECT_EACH(suite, interruptions);
    EXPECT_EACH(suite, redirections);
}
