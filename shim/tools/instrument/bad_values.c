// Findings for values that are unset, or not finite.
#include "tools/instrument/misses.h"
#include "tools/instrument/shadows.h"

static enum rule unset_rule(const struct noted_miss *noted) {
    (void)noted;
    return RULE_UNINITIALISED_VALUE;
}

static const char *value_of(const struct noted_miss *noted) {
    return noted->checked->values.rows[noted->miss->object].columns[0];
}

static struct unset_read read_of(const struct noted_miss *noted) {
    struct unset_read read;
    memcpy(&read, &noted->miss->offset, sizeof read);
    return read;
}

static void add_unset(struct text *text, const struct noted_miss *noted) {
    const char *const *origin = noted->object;
    struct unset_read read = read_of(noted);
    text_add(text, "uses %s, whose value is uninitialised", value_of(noted));
    if (strcmp(origin[OBJECT_NAME], value_of(noted)) == 0)
        return;
    text_add(text, ": nothing has written ");
    if (!read.origin || read.offset == UINT32_MAX)
        text_add(text, *origin[OBJECT_STRIDES] ? "that part of %s" : "%s", origin[OBJECT_NAME]);
    else
        add_element(text, noted, origin, read.offset);
}

static void note_read(struct finding *finding, const struct noted_miss *noted) {
    enum { UNKNOWN_LINE = 0xfff };
    struct unset_read read = read_of(noted);
    const struct rows *lines = &noted->checked->lines;
    if (!read.origin || read.line >= smaller(lines->count, UNKNOWN_LINE) ||
        lines->rows[read.line].columns == noted->line)
        return;
    const char *const *line = lines->rows[read.line].columns;
    LOCAL_TEXT(place, 1024);
    add_line(&place, noted->launch->command, line);
    finding_note(finding, "read", "at %s", place.data);
    finding_note(finding, "", "%s | %s", line[LINE_NUMBER], line[LINE_TEXT]);
}

static struct finding *open_unset(const struct noted_miss *noted, uint64_t subject, const char *summary) {
    const char *const *origin = noted->object;
    struct object *memory = memory_named(noted, origin);
    struct finding *finding = open_about_launch(RULE_UNINITIALISED_VALUE, noted, subject, summary);
    note_read(finding, noted);
    finding_note(finding, "from", "%s, a %s", origin[OBJECT_NAME], origin[OBJECT_KIND]);
    finding_note_object(finding, memory);
    if (memory)
        finding_note_writers(finding, memory->memory.root, noted->launch->command);
    finding_note(finding, "help", "%s",
                 memory ? "a new buffer's contents are undefined; upload or fill all that is read"
                 : starts_with(origin[OBJECT_KIND], "local")
                     ? "local memory starts undefined in every group; set all that is read, then call barrier"
                     : "a private variable starts undefined; give it a value on every path");
    return finding;
}

const struct wording unset_wording = {unset_rule, add_unset, add_witness, open_unset};

static enum rule not_finite_rule(const struct noted_miss *noted) {
    (void)noted;
    return RULE_NOT_FINITE;
}

static void add_not_finite(struct text *text, const struct noted_miss *noted) {
    text_add(text, "gets %s from %s, and was built with the promise of finite math",
             noted->miss->detail ? "a NaN" : "an infinity", value_of(noted));
}

static struct finding *open_not_finite(const struct noted_miss *noted, uint64_t subject, const char *summary) {
    const struct object *program = noted->checked->program;
    struct finding *finding = open_about_launch(RULE_NOT_FINITE, noted, subject, summary);
    finding_note_object(finding, program);
    if (program->program.options)
        finding_note(finding, "options", "%s, at %s", program->program.options, site_location(program->program.built));
    finding_note(finding, "help",
                 "the compiler may drop tests such as isnan, and give any result; test the operands first, "
                 "or build without -cl-finite-math-only and -cl-fast-relaxed-math");
    return finding;
}

const struct wording not_finite_wording = {not_finite_rule, add_not_finite, add_witness, open_not_finite};
