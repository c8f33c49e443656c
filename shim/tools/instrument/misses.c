// Turns a report's misses into findings. A launch gets one, for its first faulty line, and that lists the others.
#include "describe/notes.h"
#include "describe/overrun.h"
#include "model/kernels.h"
#include "tools/instrument/internal.h"

#include <stdlib.h>

enum { LINE_NUMBER, LINE_FILE, LINE_TEXT };
enum { OBJECT_ARGUMENT, OBJECT_ELEMENT, OBJECT_KIND, OBJECT_NAME };

struct noted_miss {
    const struct checked_program *checked;
    const struct checked_launch *launch;
    const struct miss *miss;
    const char *const *line;
};

static struct overrun overrun_for(const struct noted_miss *noted) {
    const struct miss *miss = noted->miss;
    const struct command *command = noted->launch->command;
    const char *const *object = noted->checked->objects.rows[miss->object].fields;
    size_t argument = strtoul(object[OBJECT_ARGUMENT], NULL, 10);
    bool is_argument = argument < command->signature->count;
    int64_t offset = (int64_t)miss->offset, size = (int64_t)miss->size;
    const struct object *memory = is_argument ? noted->launch->arguments[argument].memory : NULL;
    return (struct overrun){.launch = command,
                            .argument = is_argument ? argument : NO_ARGUMENT,
                            .memory = memory,
                            .offset = offset < 0 || offset > size ? offset : size,
                            .verb = miss->action == ACTION_READS ? "reads" : "writes",
                            .name = object[OBJECT_NAME],
                            .kind = memory                 ? "buffer"
                                    : is_argument && !size ? "buffer, which is NULL"
                                                           : object[OBJECT_KIND],
                            .size = size,
                            .element = strtol(object[OBJECT_ELEMENT], NULL, 10),
                            .origin = is_argument ? (int64_t)noted->launch->arguments[argument].before : 0};
}

static void add_place(struct text *text, const struct noted_miss *noted) {
    const struct miss *miss = noted->miss;
    if (*noted->line[LINE_FILE])
        text_add(text, "%s", noted->line[LINE_FILE]);
    else
        text_add(text, "%s source", noted->launch->command->signature->name->text);
    text_add(text, ", line %s, in work-item (%lu, %lu, %lu)", noted->line[LINE_NUMBER], miss->item[0], miss->item[1],
             miss->item[2]);
    if (miss->count > 1 && miss->action != ACTION_DIVERGES)
        text_add(text, "; %u more access%s at this line", miss->count - 1, miss->count == 2 ? "" : "es");
}

static uint64_t subject_of(const struct noted_miss *noted) {
    uint64_t hash = hash_mix(noted->launch->command->signature->name->id, noted->miss->action == ACTION_DIVERGES);
    return hash_string(hash_string(hash, noted->line[LINE_NUMBER]), noted->line[LINE_FILE]);
}

static struct finding *open_divergence(const struct noted_miss *noted) {
    const struct command *launch = noted->launch->command;
    struct finding *finding = finding_open(
        RULE_DIVERGENT_BARRIER, launch->site, subject_of(noted),
        "kernel %s has a barrier that one work-item reaches %lu time%s, and another of its group %lu",
        launch->signature->name->text, noted->miss->offset, plural(noted->miss->offset), noted->miss->size);
    finding_note_command(finding, "launch", launch);
    finding_note(finding, "help",
                 "every work-item of a group must reach it; make the work around it conditional, not the barrier");
    return finding;
}

static struct finding *open_finding(const struct noted_miss *noted) {
    struct finding *finding;
    if (noted->miss->action == ACTION_DIVERGES) {
        finding = open_divergence(noted);
    } else {
        struct overrun overrun = overrun_for(noted);
        finding = overrun_finding_about(&overrun, subject_of(noted));
        if (noted->miss->offset < noted->miss->size)
            finding_note(finding, "note",
                         "the access begins inside, at byte offset %lu, and is wider than what is left",
                         noted->miss->offset);
        finding_outcome(finding, "The access was left out, and the kernel went on.");
    }
    LOCAL_TEXT(place, 1024);
    add_place(&place, noted);
    finding_point_into_kernel(finding, place.data, noted->line[LINE_NUMBER], noted->line[LINE_TEXT]);
    return finding;
}

static void note_other_line(struct finding *finding, const struct noted_miss *noted) {
    LOCAL_TEXT(text, 2048);
    struct overrun overrun = overrun_for(noted);
    add_overrun(&text, &overrun);
    text_add(&text, ", at ");
    add_place(&text, noted);
    finding_note(finding, "also", "%s", text.data);
    finding_note(finding, "", "%s | %s", noted->line[LINE_NUMBER], noted->line[LINE_TEXT]);
}

// Whether a line has been listed in another's finding. With `lists`, it is from now on.
static bool is_listed(const struct noted_miss *noted, bool lists) {
    static struct table listed;
    uint64_t key = hash_mix(subject_of(noted), noted->launch->command->site->id);
    return lists ? !table_add_key(&listed, key) : !!table_find(&listed, key);
}

void report_misses(const struct checked_program *checked, const struct miss *misses,
                   struct checked_launch *const *launches, size_t count) {
    struct finding *of_accesses = NULL;
    for (size_t i = 0; i < checked->lines.count; i++) {
        const struct miss *miss = &misses[i];
        // An unchecked access may have hit the report itself.
        if (!miss->count || miss->launch >= count ||
            (miss->action != ACTION_DIVERGES && miss->object >= checked->objects.count))
            continue;
        struct noted_miss noted = {checked, launches[miss->launch], miss, checked->lines.rows[i].fields};
        if (miss->action == ACTION_DIVERGES)
            finding_close(open_finding(&noted));
        else if (is_listed(&noted, of_accesses))
            continue;
        else if (of_accesses)
            note_other_line(of_accesses, &noted);
        else
            of_accesses = open_finding(&noted);
    }
    finding_close(of_accesses);
}
