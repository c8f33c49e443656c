// Findings for values that are unset, or not finite.
#include "tools/instrument/misses.h"
#include "tools/instrument/shadows.h"

static enum rule unset_rule(const struct noted_miss *noted) {
    (void)noted;
    return RULE_UNINITIALISED_VALUE;
}

static const char *const *origin_of(const struct noted_miss *noted) {
    const struct rows *objects = &noted->checked->objects;
    return noted->miss->size < objects->count ? objects->rows[noted->miss->size].columns : noted->object;
}

static void add_unset(struct text *text, const struct noted_miss *noted) {
    const char *const *origin = origin_of(noted);
    text_add(text, "uses %s, whose value is uninitialised", noted->object[OBJECT_NAME]);
    if (strcmp(origin[OBJECT_NAME], noted->object[OBJECT_NAME]) == 0)
        return;
    text_add(text, ": nothing has written ");
    if (noted->miss->offset == NO_OFFSET)
        text_add(text, *origin[OBJECT_STRIDES] ? "that part of %s" : "%s", origin[OBJECT_NAME]);
    else
        add_element(text, noted, origin, noted->miss->offset);
}

static struct finding *open_unset(const struct noted_miss *noted, uint64_t subject, const char *summary) {
    const char *const *origin = origin_of(noted);
    struct object *memory = memory_named(noted, origin);
    struct finding *finding = open_about_launch(RULE_UNINITIALISED_VALUE, noted, subject, summary);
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
             noted->miss->detail ? "a NaN" : "an infinity", noted->object[OBJECT_NAME]);
}

static struct finding *open_not_finite(const struct noted_miss *noted, uint64_t subject, const char *summary) {
    const struct object *program = noted->checked->program;
    struct finding *finding = open_about_launch(RULE_NOT_FINITE, noted, subject, summary);
    finding_note_object(finding, program);
    if (program->program.options)
        finding_note(finding, "options", "%s", program->program.options);
    finding_note(finding, "help",
                 "the compiler may drop tests such as isnan, and give any result; test the operands first, "
                 "or build without -cl-finite-math-only and -cl-fast-relaxed-math");
    return finding;
}

const struct wording not_finite_wording = {not_finite_rule, add_not_finite, add_witness, open_not_finite};
