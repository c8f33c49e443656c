// Options, exit statuses and `clsan run`.
#include "harness.h"

static const struct expectation runs[] = {
    {PRELOAD "launches 1", 0, .err = "^$"},
    {PRELOAD "launches 1 mistake", 0, .err = "buffer-overflow"},
    {"CLSAN_OPTIONS=exitcode=9 " PRELOAD "launches 1 mistake | grep -qx 1", 9, .err = "buffer-overflow"},
    {"CLSAN_OPTIONS=exitcode=9 " PRELOAD "launches 1", 0, .err = "^$"},
    {"CLSAN_OPTIONS=on_error=abort " PRELOAD "exec launches 1 mistake", 128 + SIGABRT, .err = "CL_INVALID_VALUE.\n$"},
    {"CLSAN_OPTIONS=trace_dri=x:calls=al " PRELOAD "launches 1", 0,
     .err = "^clsan: CLSAN_OPTIONS: unknown option 'trace_dri'; did you mean 'trace_dir'.*bad value 'al' for "
            "calls.*'all'"},
    {"CLSAN_OPTIONS='trace_dir=traces exitcode=1' " PRELOAD "launches 1 mistake >&2; echo $?; ls", 0, "^1\ntraces\n$"},
    {"CLSAN_OPTIONS=trace_dir=traces,exitcode=3 clsan run -- launches 1 mistake >&2; echo $?; ls", 0, "^3\ntraces\n$"},
    {"clsan run --trace-dir='n=1,m=2 calls=all, ' -- launches 1 >&2; ls", 0, "^n=1,m=2 calls=all, \n$"},
    {"CLSAN_OPTIONS=leaks=all " PRELOAD "nested", 0,
     .err = "20 events created here were never released\n  --> nested.c"},
    {"clsan run -- launches 1", 0, .err = "^clsan: 0 errors, 0 warnings; trace: /.*/launches-[0-9]+.cltrace\n$"},
    {"clsan run launches 1 mistake", 66, .err = "clsan: 1 error, 0 warnings"},
    {"clsan run --exitcode 3 -- launches 1 mistake", 3, .err = "1 error"},
    {"clsan run -- sh -c 'launches 1 mistake; exit 5'", 5, .err = "1 error"},
    {"clsan run -- sh -c 'launches 1 mistake & launches 1; wait'", 66, .err = "1 error, 0 warnings in 2 processes"},
    {"clsan run -- " FAULTY "core-missing-extension", 0, .err = "0 errors, 1 warning"},
    {"clsan run --trace-dir=/proc/none -- launches 1 mistake", 66,
     .err = "^clsan: cannot create the trace /proc/none/.*1 error"},
    {"clsan run --trace-dir \"a b:c'd/e\" -- sh -c 'cd /; launches 1' && ls a*/e/*.cltrace", 0,
     .err = "a b:c'd/e/launches"},
    {"mkdir 'a b'; cp $LIB $BUILD/clsan 'a b'; 'a b/clsan' run -- launches 1 mistake", 66, .err = "--> launches.c"},
    {"clsan run -- launches 1 segv", 128 + SIGSEGV, .err = "launches was killed by SIGSEGV; 1 error"},
    {"clsan run -- true", 0, .err = "saw no OpenCL call. Likely reasons: .*statically linked"},
    {"clsan run -- ./absent", 127, .err = "^clsan: cannot run ./absent: No such file"},
    {"clsan run --on-eror=abort -- true", 2, .err = "did you mean 'on_error'"},
    {"clsan run --exitcode=256 -- true", 2, .err = "0 to 255"},
    {"clsan run", 2, .err = "name a program"},
    {"clsan repot", 2, .err = "did you mean 'report'"},
    {"clsan explain host-overflw", 2, .err = "did you mean 'host-overflow'"},
    {"clsan --version >/dev/full", 2, .err = "cannot write the output"},
};

START_TEST(signals_are_forwarded) {
    struct result result = shell("mkfifo up; clsan run -- launches 1 forever >up & read <up; kill -TERM $!; wait $!");
    ASSERT_STATUS(result, 128 + SIGTERM);
    ASSERT_MATCHES(shell("clsan report .").out, "^launches\\[[0-9]+\\] was killed by SIGTERM");
}

START_TEST(terminal_is_kept_and_coloured) {
    const char *command = "script -qec 'clsan run -- sh -c \"test -t 0 && launches 1 mistake\"' /dev/null";
    ASSERT_MATCHES(shell("NO_COLOR= TERM=xterm %s", command).out, "\033\\[1;31mclsan: error");
    ASSERT_MATCHES(shell("NO_COLOR=1 TERM=xterm %s", command).out, "^clsan: error[^\033]*$");
}

START_TEST(manual_lists_every_option) {
    ASSERT_STATUS(shell("clsan manual commands | cmp - $ROOT/docs/commands.md"), 0);
    ASSERT_MATCHES(shell("clsan run --help").out, "--trace-dir=DIR\n +Folder for traces");
    ASSERT_MATCHES(read_file(formatted("%s/docs/commands.md", getenv("ROOT"))),
                   "`--trace-dir=DIR` \\| Folder for traces");
}

SUITE(run) {
    EXPECT_EACH(suite, runs);
    ADD(suite, signals_are_forwarded);
    ADD(suite, terminal_is_kept_and_coloured);
    ADD(suite, manual_lists_every_option);
}
