// Programs that we did not write give the same results with clsan as without, and no false alarm.
#include "../suites/harness.h"

#include <glob.h>

#define PIGLIT "/usr/lib/*/piglit/bin/"
#define PYOPENCL_TESTS "/usr/share/doc/python-pyopencl-doc/examples/"
#define PYTEST "PYOPENCL_TEST=0 /usr/bin/python3 -m pytest -p no:cacheprovider -v "
#define OUTCOMES " | grep -oE '^[^ ]+\\[|PASSED|FAILED|ERROR|SKIPPED|XFAIL'"
// The MD5 of "clsn".
#define HASH "$(printf clsn | md5sum | cut -c-32)"

static const struct client {
    const char *name, *command;
    const char *filter; // keeps what should be the same from run to run
    const char *result; // a pattern for that
    const char *rules;  // of the findings that are true; see docs/compatibility.md
    size_t least_launches;
} clients[] = {
    {"clinfo", "clinfo", " | grep -v -i -E 'memory|clock'", "Portable Computing Language", "", 0},
    {"clpeak", "clpeak --kernel-latency", " | tr -d '0-9.'", "Kernel launch latency", "unwritten-buffer", 20002},
    {"clblast-axpy", "clblast_test_xaxpy -q", "", "36 test\\(s\\) passed", "", 100},
    {"clblast-dot", "clblast_test_xdot -q", "", "test\\(s\\) passed", "", 50},
    {"clblast-gemv", "clblast_test_xgemv -q", "", "test\\(s\\) passed", "", 50},
    {"opencv", "OPENCV_OPENCL_DEVICE=:CPU: /usr/bin/python3 $ROOT/tests/clients/umat.py", "",
     "^([0-9a-f]{64}\n){6}[0-9]+\n([0-9a-f]{64}\n){4}\\([0-9][^\n]*\n$", "", 6},
    {"pyopencl", PYTEST PYOPENCL_TESTS "test_wrapper.py", OUTCOMES, "(PASSED.*){20}",
     "unknown-kernel unwritten-buffer type-mismatch unwritten-buffer unwritten-buffer unwritten-buffer", 10},
    {"hashcat",
     "hashcat --force --quiet --potfile-disable --restore-disable --logfile-disable -D1 -O -m0 -a3 " HASH " '?l?l?l?l'",
     "", ":clsn\n", "read-only-written read-only-written", 1},
};

START_TEST(client_is_unchanged) {
    const struct client *client = &clients[_i];
    struct result bare = shell("%s%s", client->command, client->filter);
    struct result checked = shell(PRELOAD "%s%s", client->command, client->filter);
    ASSERT_MATCHES(bare.out, client->result);
    assert_same_output(bare.out, checked.out);
    ASSERT_STATUS(checked, bare.status);
    // A test runner keeps standard error to itself, so the findings are taken from the traces.
    const char *report = shell("clsan report .").out;
    ck_assert_msg(strcmp(rules_in(report), client->rules) == 0, "findings: %s\n%.3000s", rules_in(report), report);
    ck_assert_uint_ge(count_timed(exported_lines(), "clEnqueueNDRangeKernel"), client->least_launches);
}

static glob_t piglit_tests;

// They misuse the API on purpose, so there are findings. What must not change is each test's verdict.
START_TEST(piglit_result_is_unchanged) {
    const char *filter = " 2>&1 | grep -E '^PIGLIT: \\{\"(result|subtest)'";
    const char *bare = shell("%s%s", piglit_tests.gl_pathv[_i], filter).out;
    ck_assert_str_eq(shell(PRELOAD "%s%s", piglit_tests.gl_pathv[_i], filter).out, bare);
    ASSERT_STATUS(shell("clsan report ."), 0);
}

SUITE(clients) {
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        add_test(suite, clients[i].name, client_is_unchanged, (int)i);
}

SUITE(piglit) {
    if (glob(PIGLIT "cl-{api,custom}-*", GLOB_BRACE, NULL, &piglit_tests) != 0)
        abort();
    for (size_t i = 0; i < piglit_tests.gl_pathc; i++)
        add_test(suite, basename(piglit_tests.gl_pathv[i]), piglit_result_is_unchanged, (int)i);
}
