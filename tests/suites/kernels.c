// The data files of tests/kernels/ and tests/readings/.
//
// tests/programs/run_kernel.c runs a kernel. Its correct form must be checked, get no finding, and print what it does
// bare. If it has `// rule:`, its faulty form must get that one finding, with each `// expect:`, and with each line
// that is marked `<- here`.
//
// A reading has `// shows: operations` or `facts`, and then what clsan-rewrite prints, each line after `//| `.
#include "harness.h"

#include <glob.h>

static glob_t kernels, readings;

static const char *directive(const char **from, const char *start) {
    const char *found = strstr(*from, start);
    if (!found)
        return NULL;
    *from = found += strlen(start);
    return formatted("%.*s", (int)strcspn(found, "\n"), found);
}

static const char *first_directive(const char *text, const char *start, const char *otherwise) {
    const char *found = directive(&text, start);
    return found ? found : otherwise;
}

static void assert_names_marked_lines(const char *text, const char *findings) {
    unsigned line = 1;
    for (const char *at = text; *at; line += *at++ == '\n')
        if (strncmp(at, "<- here", strlen("<- here")) == 0)
            ASSERT_MATCHES(findings, formatted("source, line %u\\b", line));
}

START_TEST(kernel) {
    const char *path = kernels.gl_pathv[_i], *text = read_file(path), *rule = first_directive(text, "// rule: ", NULL);
    const char *checked = formatted("clsan run --unchecked=fail --kernels=%s -- run_kernel %s",
                                    first_directive(text, "// mode: ", "exact"), path);
    struct result bare = shell("run_kernel %s", path);
    if (bare.status == SKIPPED)
        return;
    ASSERT_STATUS(bare, 0);
    struct result right = shell("%s", checked);
    ASSERT_STATUS(right, 0);
    ck_assert_str_eq(rules_in(right.err), "");
    assert_same_output(bare.out, right.out);
    if (!rule)
        return;
    struct result faulty = shell("%s bad", checked);
    ck_assert_msg(strcmp(rules_in(faulty.err), rule) == 0, "wanted %s, and got:\n%.3000s", rule, faulty.err);
    for (const char *rest = text, *pattern; (pattern = directive(&rest, "// expect: "));)
        ASSERT_MATCHES(faulty.err, pattern);
    assert_names_marked_lines(text, faulty.err);
}

START_TEST(reading) {
    const char *path = readings.gl_pathv[_i], *text = read_file(path), *wanted = "";
    for (const char *rest = text, *line; (line = directive(&rest, "//| "));)
        wanted = formatted("%s%s\n", wanted, line);
    struct result result =
        shell("clsan-rewrite %s %s | tr -s '\\t ' ' ' | sed 's/ $//'", first_directive(text, "// shows: ", ""), path);
    ck_assert_str_ne(wanted, "");
    assert_same_output(wanted, result.out);
}

static void add_files(Suite *suite, const TTest *test, const char *folder, glob_t *files) {
    glob(formatted("%s/tests/%s/*.cl", getenv("ROOT"), folder), 0, NULL, files);
    for (size_t i = 0; i < files->gl_pathc; i++)
        add_test(suite, strrchr(files->gl_pathv[i], '/') + 1, test, (int)i);
}

SUITE(kernels) {
    add_files(suite, kernel, "kernels", &kernels);
    add_files(suite, reading, "readings", &readings);
}
