#include "harness.h"

#include "base/text.h"

#include <libgen.h>
#include <limits.h>
#include <regex.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Only a hang takes this long, even with a cold compiler cache on a busy machine.
enum { TIME_LIMIT_S = 300 };

static struct {
    const char *name;
    void (*fill)(Suite *suite);
} suites[32];
static size_t suite_count;
static int test_count;
static char scratch[] = "/tmp/clsan-tests-XXXXXX";

void register_suite(const char *name, void (*fill)(Suite *suite)) {
    suites[suite_count].name = name;
    suites[suite_count++].fill = fill;
}

const char *formatted(const char *format, ...) {
    char *string;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&string, format, arguments) < 0)
        abort();
    va_end(arguments);
    return string;
}

const char *read_file(const char *path) {
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        abort();
    }
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    fclose(file);
    if (length < 0)
        free(text);
    return length < 0 ? "" : text;
}

struct result shell(const char *format, ...) {
    LOCAL_TEXT(command, 8192);
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&command, format, arguments);
    va_end(arguments);
    const char *out = formatted("%s/out-%d", scratch, getpid()), *err = formatted("%s/err-%d", scratch, getpid());
    pid_t child = fork();
    if (!child) {
        closefrom(STDERR_FILENO + 1);
        if (freopen("/dev/null", "r", stdin) && freopen(out, "w", stdout) && freopen(err, "w", stderr))
            execlp("bash", "bash", "-o", "pipefail", "-c", command.data, NULL);
        _exit(127);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return (struct result){WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), read_file(out),
                           read_file(err)};
}

bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    ck_assert_msg(regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0, "bad pattern %s", pattern);
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

const char *rules_in(const char *output) {
    LOCAL_TEXT(rules, 1024);
    for (const char *line = output; *line; line = next_line(line)) {
        char rule[64];
        if (sscanf(line, "clsan: error[%63[a-z-]", rule) == 1 || sscanf(line, "clsan: warning[%63[a-z-]", rule) == 1) {
            text_separate(&rules, " ");
            text_add(&rules, "%s", rule);
        }
    }
    return formatted("%s", rules.data);
}

void assert_same_output(const char *bare, const char *with_clsan) {
    size_t line_start = 0, line = 1, at = 0;
    for (; bare[at] && bare[at] == with_clsan[at]; at++) {
        line += bare[at] == '\n';
        line_start = bare[at] == '\n' ? at + 1 : line_start;
    }
    ck_assert_msg(bare[at] == with_clsan[at], "from line %zu, bare:\n%.300s\nwith clsan:\n%.300s", line,
                  bare + line_start, with_clsan + line_start);
}

json_t *exported_lines(void) {
    struct result result = shell("clsan export --format jsonl .");
    ASSERT_STATUS(result, 0);
    json_t *lines = json_array();
    for (char *rest = (char *)result.out, *line; (line = strsep(&rest, "\n")) && *line;)
        if (json_array_append_new(lines, json_loads(line, 0, NULL)) != 0)
            ck_abort_msg("not JSON: %.1000s", line);
    return lines;
}

const char *string_at(const json_t *object, const char *key) {
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

static size_t count_matching(const json_t *lines, const char *function, bool timed) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        count += strcmp(string_at(line, "function"), function) == 0 &&
                 (!timed || json_is_object(json_object_get(line, "device")));
    }
    return count;
}

size_t count_calls(const json_t *lines, const char *function) {
    return count_matching(lines, function, false);
}

size_t count_timed(const json_t *lines, const char *function) {
    return count_matching(lines, function, true);
}

static void enter_new_folder(void) {
    ck_assert_int_eq(chdir(mkdtemp((char *)formatted("%s/test-XXXXXX", scratch))), 0);
}

void add_test(Suite *suite, const char *name, const TTest *test, int index) {
    TCase *test_case = tcase_create(name);
    // Names need not be unique, so a worker picks a test by this tag.
    tcase_set_tags(test_case, formatted("%d", test_count++));
    tcase_set_timeout(test_case, TIME_LIMIT_S);
    tcase_add_checked_fixture(test_case, enter_new_folder, NULL);
    tcase_add_loop_test(test_case, test, index, index + 1);
    suite_add_tcase(suite, test_case);
}

static const struct expectation *expectations[1024];

START_TEST(expectation_holds) {
    const struct expectation *expected = expectations[_i];
    struct result result = shell("%s", expected->command);
    ASSERT_STATUS(result, expected->status);
    if (expected->out)
        ASSERT_MATCHES(result.out, expected->out);
    if (expected->err)
        ASSERT_MATCHES(result.err, expected->err);
}

void add_expectations(Suite *suite, const char *name, const struct expectation *table, size_t count) {
    static int added;
    for (size_t i = 0; i < count; i++) {
        expectations[added] = &table[i];
        add_test(suite, formatted("%s-%zu", name, i), expectation_holds, added++);
    }
}

static void prepare_environment(void) {
    char self[PATH_MAX], root[PATH_MAX];
    if (!realpath("/proc/self/exe", self) || !getcwd(root, sizeof root) || !mkdtemp(scratch))
        abort();
    // Some tests run a program as another user.
    chmod(scratch, 0711);
    const char *build = dirname(dirname(self));
    setenv("ROOT", root, true);
    setenv("BUILD", build, true);
    const char *library = getenv("LIBRARY_UNDER_TEST");
    setenv("LIB", library ? library : formatted("%s/libclsan.so", build), true);
    setenv("PATH", formatted("%s:%s/tests/programs:%s", build, build, getenv("PATH")), true);
    setenv("OCL_ICD_VENDORS", REFERENCE_DRIVER, false);
    setenv("PYTHONDONTWRITEBYTECODE", "1", true);
    unsetenv("CLSAN_OPTIONS");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

// Shared by the workers.
struct progress {
    atomic_int next_test, passed, failed;
};

// Check itself leaves out what CK_RUN_SUITE and CK_RUN_CASE do not select.
static void run_tests_until_none_is_left(SRunner *runner, struct progress *progress) {
    for (int test, printed = 0; (test = progress->next_test++) < test_count;) {
        srunner_run_tagged(runner, NULL, NULL, formatted("%d", test), NULL, CK_SILENT);
        TestResult **failures = srunner_failures(runner);
        for (; printed < srunner_ntests_failed(runner); printed++)
            printf("FAILED %s (%s:%d): %s\n", tr_tcname(failures[printed]), tr_lfile(failures[printed]),
                   tr_lno(failures[printed]), tr_msg(failures[printed]));
        fflush(stdout);
        free(failures);
    }
    progress->passed += srunner_ntests_run(runner) - srunner_ntests_failed(runner);
    progress->failed += srunner_ntests_failed(runner);
}

static void run_on_every_core(SRunner *runner, struct progress *progress) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        abort();
    fflush(stdout);
    for (int i = 0; i < CPU_COUNT(&cores); i++) {
        if (fork() == 0) {
            run_tests_until_none_is_left(runner, progress);
            _exit(EXIT_SUCCESS);
        }
    }
    for (int status; wait(&status) > 0;) {
        if (status) {
            printf("FAILED: a worker ended with wait status %d, and its results are lost\n", status);
            progress->failed++;
        }
    }
}

int main(void) {
    prepare_environment();
    SRunner *runner = srunner_create(NULL);
    for (size_t i = 0; i < suite_count; i++) {
        Suite *suite = suite_create(suites[i].name);
        suites[i].fill(suite);
        srunner_add_suite(runner, suite);
    }
    struct progress *progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    run_on_every_core(runner, progress);
    srunner_free(runner);
    bool is_tidy = system(formatted("rm -rf %s", scratch)) == 0;
    printf("%d passed, %d failed\n", progress->passed, progress->failed);
    return is_tidy && progress->passed && !progress->failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
