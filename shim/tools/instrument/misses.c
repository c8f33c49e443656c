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

static void add_line(struct text *text, const struct command *launch, const char *const *line) {
    if (*line[LINE_FILE])
        text_add(text, "%s", line[LINE_FILE]);
    else
        text_add(text, "%s source", launch->signature->name->text);
    text_add(text, ", line %s", line[LINE_NUMBER]);
}

static void add_place(struct text *text, const struct noted_miss *noted) {
    const struct miss *miss = noted->miss;
    const struct work *work = &noted->launch->command->work;
    uint64_t item[3], rest = miss->item;
    for (size_t i = 0; i < COUNT_OF(item); i++) {
        item[i] = work->offset[i] + rest % larger(work->global[i], 1);
        rest /= larger(work->global[i], 1);
    }
    add_line(text, noted->launch->command, noted->line);
    text_add(text, ", in work-item (%lu, %lu, %lu)", item[0], item[1], item[2]);
    if (miss->count > 1)
        text_add(text, "; %u more access%s at this line", miss->count - 1, miss->count == 2 ? "" : "es");
}

static uint64_t subject_at(const struct command *launch, const char *const *line) {
    return hash_string(hash_pair(launch->signature->name->id, strtoul(line[LINE_NUMBER], NULL, 10)), line[LINE_FILE]);
}

static uint64_t subject_of(const struct noted_miss *noted) {
    return subject_at(noted->launch->command, noted->line);
}

static struct finding *open_finding(const struct noted_miss *noted) {
    struct overrun overrun = overrun_for(noted);
    struct finding *finding = overrun_finding_about(&overrun, subject_of(noted));
    if (noted->miss->offset < noted->miss->size)
        finding_note(finding, "note", "the access begins inside, at byte offset %lu, and is wider than what is left",
                     noted->miss->offset);
    finding_outcome(finding, "The access was left out, and the kernel went on.");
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

// This and report_tallies return whether there was any.
static bool report_misses(const struct checked_program *checked, const struct miss *misses,
                          struct checked_launch *const *launches, size_t count) {
    struct finding *finding = NULL;
    bool has_any = false;
    for (size_t i = 0; i < checked->lines.count; i++) {
        const struct miss *miss = &misses[i];
        has_any |= miss->is_set;
        // An unchecked access may have hit the report itself.
        if (!miss->is_set || miss->launch >= count || miss->object >= checked->objects.count)
            continue;
        struct noted_miss noted = {checked, launches[miss->launch], miss, checked->lines.rows[i].fields};
        if (is_listed(&noted, finding))
            continue;
        if (finding)
            note_other_line(finding, &noted);
        else
            finding = open_finding(&noted);
    }
    finding_close(finding);
    return has_any;
}

static void report_divergence(const char *const *line, const struct command *launch, size_t launches) {
    struct finding *finding =
        finding_open(RULE_DIVERGENT_BARRIER, launch->site, subject_at(launch, line),
                     "kernel %s has a barrier that some work-items of a group reach more often than others",
                     launch->signature->name->text);
    LOCAL_TEXT(place, 1024);
    add_line(&place, launch, line);
    finding_point_into_kernel(finding, place.data, line[LINE_NUMBER], line[LINE_TEXT]);
    finding_note_command(finding, "launch", launch);
    if (launches > 1)
        finding_note(finding, "", "or one of the next %zu from that line", launches - 1);
    finding_note(finding, "help",
                 "every work-item of a group must reach it; make the work around it conditional, not the barrier");
    finding_close(finding);
}

static bool report_tallies(const struct checked_program *checked, const uint32_t *tallies,
                           struct checked_launch *const *launches, size_t count) {
    bool has_any = false;
    for (size_t i = 0; i < checked->barriers.count; i++) {
        bool is_uneven = false;
        for (size_t slot = 0; slot < REPORT_SLOTS; slot++)
            is_uneven |= tallies[slot * tallies_per_slot(checked->barriers.count) + i] != 0;
        if (is_uneven)
            report_divergence(checked->lines.rows[strtoul(checked->barriers.rows[i].fields[0], NULL, 10)].fields,
                              launches[0]->command, count);
        has_any |= is_uneven;
    }
    return has_any;
}

bool report_contents(const struct checked_program *checked, const uint8_t *bytes,
                     struct checked_launch *const *launches, size_t count) {
    bool has_misses = report_misses(checked, (const struct miss *)bytes, launches, count);
    return !report_tallies(checked, (const uint32_t *)(bytes + tallies_start(checked->lines.count)), launches, count) &&
           !has_misses;
}
