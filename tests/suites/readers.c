// report, log, export and diff, on good traces and bad.
#include "harness.h"

#define MISTAKE PRELOAD "launches 250 mistake >/dev/null 2>&1; "
#define AWKWARD "(exec -a '=<i>\"\033' env " PRELOAD "awkward) 2>/dev/null; "
#define PARSED(format) \
    "clsan export --format " format " -o out . && /usr/bin/python3 $ROOT/tests/suites/parse_export.py " format " out"
#define AWKWARD_TEXT \
    "</script><img src=x onerror=alert\\(1\\)>]]>&amp;\"',\\{0\\}\\\\x1b\\[2J\\\\xff\\\\xc2\\\\x9b" \
    "\\\\xe2\\\\x80\\\\xa8\\\\xe2\\\\x80\\\\xae"
#define RUN_INTO(folder, arguments) "clsan run --trace-dir=" folder " -- launches " arguments " >/dev/null 2>&1; "
#define PATCH(offset, bytes) \
    "printf '" bytes "' | dd of=$(echo *.cltrace) bs=1 seek=" offset " conv=notrunc status=none; "
#define KEPT "$ROOT/tests/traces/version-1"

static const struct expectation logs[] = {
    {MISTAKE "clsan log .", 0,
     " [0-9.]+ [0-9]+ clCreateBuffer\\(context#1, [^\n]*size=64[^\n]*\\) = buffer#1 <[^\n]*> at case.h:[0-9]+\n"
     ".*add_one\\(counts=buffer#1, step=-3, unused=0.5\\) <[^\n]*> \\[device [0-9.]+ .s\\] at launches.c"},
    {MISTAKE "clsan log --function 'clFin*' . | wc -l", 0, "^2\n$"},
    {MISTAKE "clsan log --kernel 'add_*' . | wc -l", 0, "^252\n$"},
    {MISTAKE "clsan log --kernel other --since 0 .", 0, "^$"},
    {MISTAKE "clsan log --failed .", 0,
     "^[^\n]*error\\[buffer-overflow\\][^\n]*\n([^\n]*clEnqueueFillBuffer[^\n]* = CL_INVALID_VALUE[^\n]*\n){3}$"},
    {MISTAKE "clsan log --last 2 .", 0, "^[^\n]*clReleaseCommandQueue[^\n]*\n[^\n]*clReleaseContext[^\n]*\n$"},
    {MISTAKE "clsan log --object buffer#1 . | grep -oE 'cl[A-Z][a-zA-Z]+\\(|error' | uniq | xargs", 0,
     "^clCreateBuffer\\( clEnqueueNDRangeKernel\\( error clEnqueueFillBuffer\\( clEnqueueReadBuffer\\( "
     "clReleaseMemObject\\(\n$"},
    {MISTAKE "at=$(clsan log --function clFinish --last 1 . | awk '{printf \"%f\", $1 + 0.000001}');"
             "for flag in until since; do clsan log --$flag $at --function '*Range*' . | wc -l; done",
     0, "^200\n50\n$"},
    {PRELOAD "threads 2 1 10; rm $(grep -L add_one *); clsan log --function '*Range*' . | awk '{print $2}' | sort -u |"
             "while read id; do clsan log --thread $id --function '*Range*' . | wc -l; done",
     0, "^10\n10\n$"},
    {"mkfifo up; " PRELOAD "launches 3 gated 2>up & read <up; clsan log --follow . | "
     "while read line; do echo \"$line\"; [[ $line != *unfinished* ]] || kill -KILL $! || :; done",
     0, "(clEnqueueNDRangeKernel.*){3}clEnqueueReadBuffer[^\n]*<unfinished>"},
    {MISTAKE "clsan log --object buffer3 .", 2, "^$", "takes a name such as buffer#3"},
    {MISTAKE "clsan log --last many .", 2, "^$", "--last takes a number"},
    {AWKWARD "clsan log .; clsan report .", 0, "^[^\033\xff]*" AWKWARD_TEXT "[^\033\xff]*$"},
};

static const struct expectation exports[] = {
    {MISTAKE PARSED("perfetto"), 0,
     "thread clEnqueueNDRangeKernel 250\n.*queue#1 add_one 250\n.*arrows 251\nmemory 64 0\nerror\\[buffer-overflow\\]"},
    {MISTAKE PARSED("csv"), 0, "^error buffer-overflow launches.c:[0-9]+ clEnqueueFillBuffer [^\n]*\ntimed 250\n$"},
    {MISTAKE PARSED("junit"), 0, "^system-out exits with status 0 \nfailure error\\[buffer-overflow\\] at launches.c"},
    {PRELOAD "launches 1 kill; " PARSED("junit"), 0, "^failure exits with status 0 launches.* was killed"},
    {MISTAKE "out=$PWD; cd $ROOT; clsan export --format sarif $out | grep -o '\"uri\":\"[^\"]*'", 0,
     "^\"uri\":\"tests/programs/launches.c\n$"},
    {MISTAKE PARSED("sarif"), 0, "^error buffer-overflow /.*/tests/programs/launches.c [0-9]+ clEnqueueFillBuffer"},
    {MISTAKE PARSED("html"), 0,
     "1 error, 0 warnings.*exited with status 0.*clEnqueueFillBuffer\\(queue, counts.*add_one 250"},
    {AWKWARD PARSED("jsonl"), 0, "unknown-kernel =1\\+1 <b>\"ü#.c:7 [^\n]*" AWKWARD_TEXT},
    {AWKWARD PARSED("perfetto"), 0, AWKWARD_TEXT},
    {AWKWARD PARSED("csv"), 0, "unknown-kernel '=1\\+1 <b>\"ü#.c:7 [^\n]*" AWKWARD_TEXT},
    {AWKWARD PARSED("junit"), 0, "system-out warning\\[build-failed\\].*" AWKWARD_TEXT},
    {AWKWARD PARSED("sarif"), 0, "/=1\\+1 <b>\"ü#.c 7 [^\n]*" AWKWARD_TEXT "[^\n]*\\[a]\\\\x281\\)"},
    {AWKWARD PARSED("html"), 0, AWKWARD_TEXT ".*#error </script>"},
    {MISTAKE "clsan export --format xml .", 2, "^$", "unknown format 'xml'; the formats are jsonl, perfetto"},
    {MISTAKE "cp *.cltrace a.cltrace; clsan export --format csv -o *.cltrace", 2, "^$", "would overwrite it"},
};

static const struct expectation sarif_locations[] = {
    {PRELOAD "misplaced dots 2>/dev/null; " PARSED("sarif"), 0, "^error buffer-overflow /absent/src/main.c 7 "},
    {"strip -o stripped $BUILD/tests/programs/launches; " PRELOAD "./stripped 1 mistake >&2; " PARSED("sarif"), 0,
     "^error buffer-overflow stripped 1 "},
    {"cp $BUILD/tests/programs/{loaded,libplugin.so} .; strip *; " PRELOAD
     "./loaded dlsym $PWD/libplugin.so >&2; " PARSED("sarif"),
     0, "^error invalid-handle libplugin.so 1 "},
    {PRELOAD "misplaced libc 2>/dev/null; " PARSED("sarif"), 0, "^error crash /[^ ]*/programs/misplaced 1 "},
    {"clsan export --format sarif -o out " KEPT
     ".cltrace; /usr/bin/python3 $ROOT/tests/suites/parse_export.py sarif out",
     0, "^error buffer-overflow [^ ]*launches.c [0-9]{2} "},
};

static const struct expectation junit_names[] = {
    {PRELOAD "misplaced one-line 2>/dev/null; " PARSED("junit"), 0,
     "unknown-kernel] at misplaced.c:[0-9]+ cl[^\n]*first.*unknown-kernel] at misplaced.c:[0-9]+ #2 [^\n]*second"},
    {"clsan run -- sh -c 'launches 1; launches 1 kill' >&2; " PARSED("junit"), 0,
     "^system-out exits with status 0 \nfailure exits with status 0 #2 "},
};

#define FAULTY_THEN_MENDED RUN_INTO(".", "1 mistake") RUN_INTO(".", "2")
#define RANKS(ranks, command) "for rank in " ranks "; do SLURM_PROCID=$rank " command " & done >/dev/null 2>&1; wait; "
// Makes the traces that exist older by some years.
#define LONG_AGO \
    "for trace in *.cltrace; do printf '\\x10' | dd of=$trace bs=1 seek=47 conv=notrunc status=none; done; "

static const struct expectation several_runs[] = {
    {FAULTY_THEN_MENDED "clsan report .", 0,
     "\n1 error, 0 warnings in 2 runs\nrun 1 of 2, begun 2[-0-9 :+]+: 1 error, 0 warnings\nrun 2 of 2, [^\n]*: 0 "
     "errors, 0 warnings; --latest.*"
     "Seen 3 times, in launches\\[[0-9]+] \\(run 1 of 2\\), and not in the latest run.\n"},
    {FAULTY_THEN_MENDED "clsan report --latest .", 0,
     "^launches\\[[0-9]+] exited[^\n]*\n0 errors, 0 warnings\n.*add_one +2 ",
     "^clsan: --latest leaves out 1 earlier run\n$"},
    {FAULTY_THEN_MENDED PARSED("junit"), 0,
     "failure error[^\n]* \\(run 1 of 2\\) [^\n]*\nsystem-out exits with status 0 \\(run 2 of 2\\) \n$"},
    {FAULTY_THEN_MENDED PARSED("sarif"), 0, "^error buffer-overflow[^\n]*\\(run 1 of 2\\)\n$"},
    {FAULTY_THEN_MENDED PARSED("html"), 0, "run 2 of 2, [^\n]*0 errors.*not in the latest run"},
    {FAULTY_THEN_MENDED "clsan export --format jsonl . | grep '\"finding\"'", 0, "\"run\":1,"},
    {FAULTY_THEN_MENDED "clsan export --format csv . | grep -oP '(^error|\\w+\r$)' | uniq | xargs", 0,
     "^run\r 1\r error 1\r 2\r\n$"},
    {FAULTY_THEN_MENDED "clsan log --failed .", 0,
     "^==> [^\n]*\\(run 1 of 2\\) <==\n[^\n]*error.*\\(run 2 of 2\\) <==\n$"},
    {FAULTY_THEN_MENDED "clsan log --latest --failed .; clsan export --latest --format junit . | grep -c '<failure'", 1,
     "^0\n$"},
    {RUN_INTO("old", "1") RUN_INTO("new", "1 mistake")
         RUN_INTO("new", "1") "clsan diff old new; clsan diff --latest old new",
     0, "^new: [^\n]*\\(run 1 of 2\\)\n1 new.*\n0 new findings"},
    {RUN_INTO(".", "1") "clsan run -- sh -c 'launches 1 mistake; launches 1' >&2; clsan report --latest .", 0,
     "^(launches[^\n]*\n){2}1 error, 0 warnings\n"},
    {MISTAKE PRELOAD "launches 1; clsan report --latest .", 0, "\n0 errors"},
    {PRELOAD "forks >&2; clsan report --latest .", 0, "^(forks[^\n]*\n){2}1 error, 0 warnings\n"},
    {RANKS("0 1", "clsan run -- launches 1 mistake") "clsan report .", 0, "\n1 error, 0 warnings\n.*in ranks 0-1.\n"},
    // The second job is larger, and a rank that the first lacks starts first.
    {RANKS("0 1", PRELOAD "launches 1") LONG_AGO RANKS("2", PRELOAD "launches 1 mistake")
         RANKS("0 1", PRELOAD "launches 1") "clsan report .",
     0, "in 2 runs\n.*in rank 2 \\(run 2 of 2\\).\n"},
};

static const struct expectation diffs[] = {
    {RUN_INTO("old", "10") RUN_INTO("new", "10 mistake") "clsan diff old new", 66,
     "^new: +error\\[buffer-overflow\\].*\n1 new finding, 0 gone"},
    {RUN_INTO("old", "10 mistake") RUN_INTO("new", "10") "clsan diff old new", 0, "0 new findings, 1 gone"},
    {RUN_INTO("old", "10 mistake") RUN_INTO("new", "20 mistake") "clsan diff old new", 0,
     "^0 new findings, 0 gone.*add_one +10 +20 "},
    {RUN_INTO("old", "1") RUN_INTO("new", "1") RUN_INTO("new", "1") "clsan diff --threshold 50% old new", 66,
     "clEnqueueReadBuffer +1 +2 +4 B +8 B +\\+100.0%  over the threshold"},
    {RUN_INTO("old", "0") RUN_INTO("new", "5000") "clsan diff --threshold 50 old new", 66,
     "add_one +0 +5000 [^\n]*over the threshold"},
    {RUN_INTO("old", "100") "clsan diff --threshold 0 old old", 0, "0 over the threshold"},
    {"clsan diff old", 2, "^$", "takes two paths"},
};

static const struct expectation reports[] = {
    {MISTAKE "clsan report .", 0,
     "^launches\\[[0-9]+\\] exited with status 0 after [^\n]*\n1 error, 0 warnings\n.*Seen 3 times.*median +p99 +share "
     "+delay\n"
     "add_one +250 .*bandwidth +share +delay\nclEnqueueReadBuffer +1 +4 .*blocked in waits +[1-9].*in 1 "
     "build\n.*device idle.*"
     "peak buffer memory  64 bytes"},
    {PRELOAD "launches 250; clsan report .", 0,
     "The host's time +total +share\nbuilding +[1-9].*\ndelay before start +[1-9].*\nWaits .*\nlaunches.c:[0-9]+ +2 "
     "[^\n]* clFinish +add_one [0-9]+%.*"
     "\nBuilds .*\ncase.h:[0-9]+ +1 .*Host time by function.*clEnqueueNDRangeKernel +250 .*Host time by "
     "line.*launches.c:[0-9]+ +250 "},
    {PRELOAD "launches 250; clsan report . | sed -n '/^The host/,/^$/p' | awk '/%/ { sum += $NF } END { printf "
             "\"%.0f\", sum }'",
     0, "\n100$"},
    {PRELOAD FIXED "scenarios launches_of_several_sizes; clsan report .", 0,
     "By work size.*(add_one +(2 [^\n]*global \\[256\\]|1 [^\n]*global \\[16\\]), local NULL\n){2}"},
    {PRELOAD "launches 250; clsan report --function clFinish .", 0, "traced calls +2, of which 0 commands"},
    {PRELOAD "launches 250; clsan report --kernel 'add*' --last 11 .", 0, "\nadd_one +10 "},
    {"clsan run --fail-on=warning -- " FAULTY
     "scenarios large_launch_in_groups_of_one && for format in sarif jsonl junit html; do "
     "clsan export --format $format . | grep -c '8192 work-items'; done",
     0, "^([1-9]\n){4}$", "^clsan: 0 errors, 0 warnings, 1 note; trace"},
    {PRELOAD "launches 5000; truncate -s 200000 *.cltrace; clsan report .", 0,
     "the file is truncated.*add_one +2[0-9]{3} ", "truncated"},
    {PRELOAD "launches 5000; " PATCH("100000", "%0200d") "clsan report .", 0,
     "[0-9]+ bytes are damaged.*add_one +(499[0-9]|5000) "},
    {MISTAKE PATCH("8", "\\x63") "clsan report .", 2, "^$",
     "^clsan: [^\n]*format version 99[^\n]*use a newer clsan\n$"},
    {MISTAKE "truncate -s 20 *.cltrace; clsan report .", 2, "^$", "^clsan: [^\n]*cut off inside its header\n$"},
    {"echo text >notes; clsan report notes", 2, "^$", "^clsan: notes: not a clsan trace\n$"},
    {"clsan report .", 2, "^$", "^clsan: there is no \\*.cltrace file in .\n$"},
    {MISTAKE "touch empty.cltrace; clsan report .", 2, "add_one +250 ",
     "^clsan: ./empty.cltrace: the file is empty\n$"},
    {"clsan export --format jsonl " KEPT ".cltrace | /usr/bin/python3 $ROOT/tests/traces/contains.py " KEPT ".jsonl", 0,
     "^[1-9][0-9]+ lines\n$", "^$"},
    {"clsan report " KEPT ".cltrace", 0, "exited with status 0.*--> launches.c:[0-9]+ in fill_past.*add_one +3 ", "^$"},
    {"CLSAN_OPTIONS=trace_limit=256K " PRELOAD "launches 30000 early >/dev/null 2>&1; stat -c %s *; clsan report .", 0,
     "^262144\n[^\n]*trace_limit dropped the 2[0-9]{4} oldest calls\n1 error.*buffer#1: 64 bytes.*Seen 3 times.*"
     "add_one\\(counts=buffer#1.*clReleaseContext.*add_one +[1-3][0-9]{3} "},
    {"CLSAN_OPTIONS=trace_limit=256K " PRELOAD "launches 30000 kill; clsan log --last 1 .", 0, "clFinish",
     "dropped the"},
};

// What is kept and what is said to be dropped add up to the whole run.
START_TEST(dropped_calls_are_counted) {
    struct result result =
        shell("for limit in 1G 256K; do clsan run --trace-dir=$limit --trace-limit=$limit -- launches 20000;"
              "done >/dev/null 2>&1; clsan log 1G | wc -l; clsan log 256K 2>gap | wc -l; grep -oP 'the \\K[0-9]+' gap");
    char *rest;
    long all = strtol(result.out, &rest, 10), kept = strtol(rest, &rest, 10);
    ck_assert_int_gt(all, 20000);
    ck_assert_int_eq(kept + strtol(rest, NULL, 10), all);
}

SUITE(readers) {
    EXPECT_EACH(suite, logs);
    EXPECT_EACH(suite, exports);
    EXPECT_EACH(suite, sarif_locations);
    EXPECT_EACH(suite, junit_names);
    EXPECT_EACH(suite, several_runs);
    EXPECT_EACH(suite, diffs);
    EXPECT_EACH(suite, reports);
    ADD(suite, dropped_calls_are_counted);
}
