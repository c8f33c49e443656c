// Findings for data races.
#include "tools/instrument/misses.h"

static bool is_local(const struct noted_miss *noted) {
    return starts_with(noted->object[OBJECT_KIND], "local");
}

static const char *verb_for(enum access_kind kind, bool writes) {
    static const char *const verbs[][2] = {[ACCESS_PLAIN] = {"reads it", "writes it"},
                                           [ACCESS_ATOMIC] = {"reads it atomically", "changes it atomically"},
                                           [ACCESS_COMPARING] = {"reads it atomically", "changes it atomically"},
                                           [ACCESS_BY_GROUP] = {"copies from it", "copies to it"}};
    return verbs[kind][writes];
}

static void add_summary(struct text *text, const struct noted_miss *noted) {
    struct race_sides sides = sides_of(noted);
    enum race_cause cause = noted->miss->detail;
    bool is_of_other_group = cause == RACE_OTHER_GROUP || cause == RACE_SOME_GROUP || cause == RACE_NO_RELEASE;
    text_add(text, "has a data race on ");
    add_element(text, noted, noted->object, noted->miss->offset);
    text_add(text, ": %s %s, and %s %s", sides.own_kind == ACCESS_BY_GROUP ? "a group" : "one work-item",
             verb_for(sides.own_kind, noted->miss->writes),
             sides.other_kind == ACCESS_BY_GROUP ? is_of_other_group ? "another group" : "its group"
             : is_of_other_group                 ? "a work-item of another group"
                                                 : "a work-item of the same group",
             verb_for(sides.other_kind, sides.other_writes));
}

static void note_other_side(struct finding *finding, const struct noted_miss *noted) {
    struct race_sides sides = sides_of(noted);
    enum race_cause cause = noted->miss->detail;
    LOCAL_TEXT(text, 2048);
    if (cause == RACE_SOME_ITEM || cause == RACE_SOME_GROUP)
        text_add(&text, "a work-item of %s group", cause == RACE_SOME_ITEM ? "the same" : "another");
    else
        add_item_by_id(&text, noted, sides.other_id);
    text_add(&text, " %s", verb_for(sides.other_kind, sides.other_writes));
    if (noted->other_line) {
        text_add(&text, ", at ");
        add_line(&text, noted->launch->command, noted->other_line);
    }
    finding_note(finding, "other", "%s", text.data);
    if (noted->other_line)
        finding_note(finding, "", "%s | %s", noted->other_line[LINE_NUMBER], noted->other_line[LINE_TEXT]);
}

// Returns whether there are any.
static bool note_aliases(struct finding *finding, const struct noted_miss *noted, const struct object *memory) {
    const struct signature *signature = noted->launch->command->signature;
    bool has_any = false;
    for (size_t i = 0; i < signature->count; i++) {
        const struct object *other = noted->launch->arguments[i].memory;
        if (!other || other->memory.root != memory->memory.root ||
            i == strtoul(noted->object[OBJECT_ARGUMENT], NULL, 10))
            continue;
        has_any = true;
        finding_note(finding, "note", "%s is the same memory as %s", noted->object[OBJECT_NAME],
                     argument_name(signature, i).text);
    }
    return has_any;
}

static void note_fix(struct finding *finding, const struct noted_miss *noted) {
    struct race_sides sides = sides_of(noted);
    const char *flag = is_local(noted) ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    bool both_write = noted->miss->writes && sides.other_writes, is_one_line = noted->line == noted->other_line;
    switch (noted->miss->detail) {
    case RACE_WRONG_FENCE:
        return finding_note(finding, "help", "the barrier between them does not order %s memory; give it %s",
                            is_local(noted) ? "local" : "global", flag);
    case RACE_NO_WAIT:
        return finding_note(finding, "help", "the copy may still be going on; call wait_group_events first");
    case RACE_NO_RELEASE:
        finding_note(finding, "help",
                     "to hand data to another group, write it, then call mem_fence(%s), and only then the atomic",
                     flag);
        // fall through
    case RACE_OTHER_GROUP:
    case RACE_SOME_GROUP:
        return finding_note(finding, "help", "barriers do not reach across groups; %s",
                            both_write ? "use an atomic, or give each group a place of its own"
                                       : "write to another buffer than is read, or read in a second launch");
    default:
        if (is_one_line && both_write)
            return finding_note(finding, "help", "use an atomic, or give each work-item a place of its own");
        return finding_note(finding, "help",
                            "put barrier(%s) between %s; no device promises that work-items run in lock-step", flag,
                            is_one_line ? "the reads and the writes of this line" : "these lines");
    }
}

static enum rule rule_of(const struct noted_miss *noted) {
    (void)noted;
    return RULE_DATA_RACE;
}

static struct finding *open_finding(const struct noted_miss *noted, uint64_t subject, const char *summary) {
    const struct object *memory = memory_named(noted, noted->object);
    struct finding *finding = open_about_launch(RULE_DATA_RACE, noted, subject, summary);
    note_other_side(finding, noted);
    finding_note_object(finding, memory);
    if (memory && note_aliases(finding, noted, memory))
        finding_note(finding, "help", "if the kernel is not meant to work in place, give it two buffers");
    note_fix(finding, noted);
    return finding;
}

const struct wording race_wording = {rule_of, add_summary, add_witness, open_finding};
