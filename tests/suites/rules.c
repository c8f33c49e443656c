// Every case and scenario: the faulty form is diagnosed, and the correct one is left alone.
#include "harness.h"

#include "finding/rules.h"

#include <glob.h>

static glob_t cases;

static struct scenario {
    const char *name, *rule, *options, *expect;
    int signal;
    bool needs_fake;
} scenarios[1024];
static size_t scenario_count;

// The text after "// KEY: " or "# KEY: " on a line, or NULL.
static const char *directive(const char *line, const char *key) {
    const char *start = line + strspn(line, "/#"), *label = formatted(" %s: ", key);
    return start > line && strncmp(start, label, strlen(label)) == 0 ? start + strlen(label) : NULL;
}

// Other drivers accept other mistakes, and fail in other ways after them.
static bool is_reference_driver(void) {
    const char *driver = getenv("OCL_ICD_VENDORS");
    return driver && strcmp(driver, REFERENCE_DRIVER) == 0;
}

static struct result run_case(const char *path, bool fixed) {
    const char *name = basename(path);
    if (strstr(name, ".py"))
        return shell("FIXED=%d " PRELOAD "/usr/bin/python3 %s", fixed, path);
    return shell(PRELOAD "%s%.*s", fixed ? FIXED : FAULTY, (int)strcspn(name, "."), name);
}

START_TEST(case_is_diagnosed) {
    const char *path = cases.gl_pathv[_i];
    struct result correct = run_case(path, true);
    ASSERT_STATUS(correct, 0);
    ck_assert_msg(!strstr(correct.err, "clsan"), "false alarm:\n%.3000s", correct.err);

    struct result faulty = run_case(path, false);
    unsigned number = 1;
    for (char *rest = (char *)read_file(path), *line; (line = strsep(&rest, "\n")); number++) {
        if (directive(line, "rules") && is_reference_driver())
            ck_assert_msg(strcmp(rules_in(faulty.err), directive(line, "rules")) == 0, "wrong findings:\n%.3000s",
                          faulty.err);
        if (directive(line, "expect"))
            ASSERT_MATCHES(faulty.err, directive(line, "expect"));
        if (strstr(line, "<- here"))
            ASSERT_MATCHES(faulty.err, formatted("%s:%u\\b", basename(path), number));
    }
}

static struct result run_scenario(const struct scenario *scenario, const char *folder, bool with_clsan) {
    return shell("CLSAN_OPTIONS=%s LD_PRELOAD='%s %s' %sscenarios %s", scenario->options,
                 with_clsan ? getenv("LIB") : "",
                 scenario->needs_fake ? formatted("%s/tests/programs/fake_driver.so", getenv("BUILD")) : "", folder,
                 scenario->name);
}

static bool is_note(const char *id) {
    for (const struct rule_row *rule = rule_rows; rule < rule_rows + RULES; rule++)
        if (strcmp(rule->id, id) == 0)
            return rule->severity == SEVERITY_NOTE;
    return false;
}

// It shows only in the report, and sets no status.
static void assert_note(const struct scenario *scenario) {
    const char *heading = formatted("clsan: note[%s]: ", scenario->rule);
    ck_assert_msg(!strstr(shell("clsan report . && rm *.cltrace").out, heading), "the correct form has the note");
    struct result faulty = run_scenario(scenario, FAULTY, true);
    ASSERT_STATUS(faulty, 0);
    ck_assert_msg(!strstr(faulty.err, "clsan"), "printed:\n%.3000s", faulty.err);
    const char *report = shell("clsan report .").out, *note = strstr(report, heading);
    ck_assert_msg(note, "no note in:\n%.3000s", report);
    ASSERT_MATCHES(note, scenario->expect);
    ASSERT_MATCHES(note, "^[^\n]*\n  --> [a-z_]+\\.[ch]:[0-9]+\n");
}

START_TEST(scenario_holds) {
    const struct scenario *scenario = &scenarios[_i];
    struct result bare = run_scenario(scenario, FIXED, false);
    if (bare.status == SKIPPED) {
        printf("this device cannot run %s\n", scenario->name);
        return;
    }
    ck_assert_msg(bare.status == 0, "the correct form fails even without clsan, with status %d:\n%.3000s", bare.status,
                  bare.err);
    struct result correct = run_scenario(scenario, FIXED, true);
    ASSERT_STATUS(correct, 0);
    ck_assert_msg(!strstr(correct.err, "clsan"), "false alarm:\n%.3000s", correct.err);
    assert_same_output(bare.out, correct.out);
    if (!*scenario->rule)
        return;
    if (is_note(scenario->rule))
        return assert_note(scenario);
    struct result faulty = run_scenario(scenario, FAULTY, true);
    if (faulty.status == SKIPPED ||
        (!is_reference_driver() && strncmp(scenario->rule, "call-", 5) == 0 && !*rules_in(faulty.err))) {
        printf("this driver accepts %s\n", scenario->name);
        return;
    }
    ck_assert_msg(strcmp(rules_in(faulty.err), scenario->rule) == 0, "not one %s:\n%.3000s", scenario->rule,
                  faulty.err);
    ASSERT_MATCHES(faulty.err, scenario->expect);
    ASSERT_MATCHES(faulty.err, "(-->|enqueued at|built at) [a-z_]+\\.[ch]:[0-9]+ in ");
    ck_assert_msg(scenario->signal ? faulty.status == 128 + scenario->signal : faulty.status < 128,
                  "status %d:\n%.3000s", faulty.status, faulty.err);
}

START_TEST(every_rule_has_programs_and_an_entry) {
    for (char *rest = (char *)shell("clsan explain | cut -d' ' -f1").out, *rule;
         (rule = strsep(&rest, "\n")) && *rule;) {
        bool covered =
            shell("grep -qE '^(//|#) rules?:.* %s( |$)' $ROOT/tests/{cases/*-*,kernels/*,suites/*.c}", rule).status ==
            0;
        for (size_t i = 0; i < scenario_count; i++)
            covered |= strcmp(scenarios[i].rule, rule) == 0;
        ck_assert_msg(covered, "%s has no faulty program with a correct form", rule);
        ASSERT_MATCHES(shell("clsan explain %s", rule).out, "\\)\n\n.+\nFaulty:\n\n    .+\nRight:\n\n    .+\nFix: .");
    }
    ck_assert_msg(shell("clsan manual rules | cmp - $ROOT/docs/rules.md").status == 0, "run make docs");
}

// docs/compatibility.md says why not.
static bool can_be_emulated(const char *name) {
    return !strstr(name, ".py") && !strstr(name, "gate-never-opened") && strcmp(name, "helper_is_no_child") != 0 &&
           strcmp(name, "descriptors_are_the_programs") != 0;
}

SUITE(cases) {
    glob(formatted("%s/tests/cases/*-*", getenv("ROOT")), 0, NULL, &cases);
    for (size_t i = 0; i < cases.gl_pathc; i++)
        if (!getenv("EMULATED") || can_be_emulated(cases.gl_pathv[i]))
            add_test(suite, basename(cases.gl_pathv[i]), case_is_diagnosed, (int)i);
}

SUITE(scenarios) {
    for (char *rest = (char *)shell(FIXED "scenarios").out, *line; (line = strsep(&rest, "\n")) && *line;) {
        struct scenario *scenario = &scenarios[scenario_count];
        scenario->name = strsep(&line, "\t");
        scenario->rule = strsep(&line, "\t");
        scenario->signal = (int)strtol(strsep(&line, "\t"), NULL, 10);
        scenario->needs_fake = *strsep(&line, "\t") == '1';
        scenario->options = strsep(&line, "\t");
        scenario->expect = line;
        while ((line = strchr(line, '\r')))
            *line = '\n';
        if (!getenv("EMULATED") || (can_be_emulated(scenario->name) && strcmp(scenario->rule, "deadlock") != 0))
            add_test(suite, scenario->name, scenario_holds, (int)scenario_count);
        scenario_count++;
    }
    ADD(suite, every_rule_has_programs_and_an_entry);
}
