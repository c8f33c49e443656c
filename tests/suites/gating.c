// What a CI job needs: suppressions, a choice of what fails it, a log file and a time limit.
#include "harness.h"

#define SUPPRESSING(text) "printf '" text "' >list; clsan run --suppressions=list -- "
#define QUIET "^clsan: 0 errors, 0 warnings; trace"
#define WARNED FAULTY "core-missing-extension"

static const struct expectation suppressions[] = {
    {SUPPRESSING("buffer-overflow:*") "launches 1 mistake", 0, "^1\n$", QUIET},
    {SUPPRESSING("buffer-overflow:fun:^main$") "launches 1 mistake", 0, "^1\n$", QUIET},
    {SUPPRESSING("buffer-overflow:clEnqueueFill*") "launches 1 mistake", 0, "^1\n$", QUIET},
    {SUPPRESSING("*:src:programs/launches.c") "launches 1 mistake", 0, "^1\n$", QUIET},
    {SUPPRESSING("invalid-handle:lib:libplugin.so") "loaded dlsym $BUILD/tests/programs/libplugin.so", 0, "", QUIET},
    {SUPPRESSING("kernel-out-of-bounds:kernel:^store_at$") FAULTY "scenarios store_just_past_end", 0, "", QUIET},
    {SUPPRESSING("\\xef\\xbb\\xbf# known\\r\\n\\r\\n  buffer-overflow : main  # why\\r\\n") "launches 1 mistake", 0, "",
     QUIET},
    {SUPPRESSING("buffer-overflow:kernel:main\\nhost-overflow:*") "launches 1 mistake", 66, "",
     "unused suppression at list:1: buffer-overflow:kernel:main\n[^\n]*list:2: host-overflow:\\*\nclsan: 1 error"},
    {SUPPRESSING("buffer-overflow:main") "sh -c 'launches 1; launches 1 mistake'", 0, "", "^clsan: 0 errors"},
    {"echo crash:main >list; CLSAN_OPTIONS=suppressions=list " PRELOAD "launches 1", 0, "",
     "^clsan: unused suppression at list:1: crash:main\n$"},
    {SUPPRESSING("\\nbuffer-overflw:*") "launches 1", 2, "^$",
     "^clsan: list:2: unknown rule [^\n]*'buffer-overflow'\\?\n$"},
    {SUPPRESSING("crash") "launches 1", 2, "^$", "list:1: a line is rule:pattern"},
    {SUPPRESSING("*:fun:\\n*:kernel: # none\\nleak:src:^\\nleak:$\\nleak::\\nleak:") "launches 1", 2, "^$",
     "^(clsan: list:[1-6]: the pattern is empty[^\n]*\n){6}$"},
    {"echo '*:lib:' >list; CLSAN_OPTIONS=suppressions=list:exitcode=5 " PRELOAD "launches 1 mistake", 5, "",
     "list:1: the pattern is empty.*buffer-overflow"},
    {SUPPRESSING("buffer-overflow:fun: main") "launches 1 mistake", 0, "^1\n$", QUIET},
    {SUPPRESSING("%300000s") "launches 1", 2, "^$", "at most 256 KiB"},
    {"clsan run --suppressions=absent -- launches 1", 2, "^$", "absent: No such file"},
};

static const struct expectation gates[] = {
    {"clsan run --fail-on=warning -- " WARNED, 66, "", "0 errors, 1 warning"},
    {"CLSAN_OPTIONS=fail_on=warning:exitcode=7 " PRELOAD WARNED, 7, "", "warning\\["},
    {"echo before >log; clsan run --log-file=log -- launches 1 mistake; cat log", 0,
     "before\nclsan: error\\[buffer-overflow", "^clsan: 1 error"},
    {"CLSAN_OPTIONS=log_file=log.%p " PRELOAD "launches 1 mistake; grep -l overflow log.*", 0, "log.[0-9]+\n$", "^$"},
    {"CLSAN_OPTIONS=log_file=absent/log " PRELOAD "launches 1 mistake", 0, "", "cannot write to .*buffer-overflow"},
    {"clsan run --timeout=300 -- launches 1", 0, "^1\n$", QUIET},
    {"clsan run --timeout=0.1 -- sleep 100", 124, "", "sleep ran past the timeout outside OpenCL"},
    {"clsan run --timeout=soon -- true", 2, "", "takes a number of seconds"},
    {"clsan run --trace-limit=1K -- true", 2, "", "takes a size from 256K"},
    {"ln -s $ROOT clsan; printf 'test:\\n\\tlaunches 1 mistake\\n' >Makefile;"
     "/usr/bin/python3 $ROOT/tests/suites/run_ci_jobs.py $ROOT/docs/ci.md",
     0, "^(failed with 66: [^\n]*clsan run[^\n]*\n(kept [^\n]*\n){3,}){2}$"},
};

SUITE(gating) {
    EXPECT_EACH(suite, suppressions);
    EXPECT_EACH(suite, gates);
}
