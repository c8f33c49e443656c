// Turns a report's misses into findings. A launch gets one, for its first faulty line, and that lists the others.
#include "describe/notes.h"
#include "describe/overrun.h"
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
    const char *const *object = noted->checked->objects.rows[miss->object].columns;
    size_t argument = strtoul(object[OBJECT_ARGUMENT], NULL, 10);
    bool is_argument = argument < command->signature->count;
    int64_t offset = (int64_t)miss->offset, size = (int64_t)miss->size;
    const struct object *memory = is_argument ? noted->launch->arguments[argument].memory : NULL;
    return (struct overrun){.launch = command,
                            .argument = is_argument ? argument : NO_ARGUMENT,
                            .memory = memory,
                            .offset = offset < 0 || offset > size ? offset : size,
                            .verb = miss->writes ? "writes" : "reads",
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

static void point_into_kernel(struct finding *finding, const char *place, const struct command *launch,
                              const char *const *line) {
    finding_point_into_kernel(
        finding, place,
        (struct kernel_line){launch->signature->name->text, line[LINE_FILE], line[LINE_NUMBER], line[LINE_TEXT]});
}

static bool is_of_kind(const struct noted_miss *noted, const char *kind) {
    return strcmp(noted->checked->objects.rows[noted->miss->object].columns[OBJECT_KIND], kind) == 0;
}

static void add_access(struct text *text, const struct noted_miss *noted) {
    const struct miss *miss = noted->miss;
    struct overrun overrun = overrun_for(noted);
    if (is_of_kind(noted, KIND_IMAGE)) {
        const size_t *extent = overrun.memory ? overrun.memory->memory.image.extent : (size_t[3]){0};
        text_add(text, "%s %s at (%d, %d", overrun.verb, overrun.name, (int32_t)miss->offset,
                 (int32_t)(miss->offset >> 32));
        text_add(text, extent[2] > 1 || miss->size ? ", %d" : "", (int32_t)miss->size);
        text_add(text, "), outside the image%s%s", *extent ? " of " : "",
                 sizes_text(extent, !*extent ? 0 : 2 + (extent[2] > 1)).text);
    } else if (miss->alignment_bits) {
        text_add(text, "%s through %s at byte offset %lu, which lacks the %u-byte alignment of the type", overrun.verb,
                 overrun.name, miss->offset, 1U << miss->alignment_bits);
    } else {
        add_overrun(text, &overrun);
    }
}

static struct finding *open_overrun(const struct noted_miss *noted) {
    struct overrun overrun = overrun_for(noted);
    struct finding *finding = overrun_finding_about(&overrun, subject_of(noted));
    if (noted->miss->offset < noted->miss->size)
        finding_note(finding, "note", "the access begins inside, at byte offset %lu, and is wider than what is left",
                     noted->miss->offset);
    return finding;
}

static struct finding *open_other(const struct noted_miss *noted, enum rule rule, const char *help) {
    const struct command *launch = noted->launch->command;
    LOCAL_TEXT(access, 512);
    add_access(&access, noted);
    struct finding *finding =
        finding_open(rule, launch->site, subject_of(noted), "kernel %s %s", launch->signature->name->text, access.data);
    finding_note_object(finding, overrun_for(noted).memory);
    finding_note_command(finding, "launch", launch);
    finding_note(finding, "help", "%s", help);
    return finding;
}

static struct finding *open_finding(const struct noted_miss *noted) {
    bool is_image = is_of_kind(noted, KIND_IMAGE);
    struct finding *finding =
        is_image                      ? open_other(noted, RULE_KERNEL_OUT_OF_BOUNDS,
                              noted->miss->writes ? "have the work-items beyond get_image_dim do nothing"
                                                                       : "test the coordinates, or read through a sampler that clamps them")
        : noted->miss->alignment_bits ? open_other(noted, RULE_MISALIGNED_ACCESS,
                                                   "use vload and vstore, which need only one component's alignment")
                                      : open_overrun(noted);
    if (!is_of_kind(noted, KIND_ROW) && !is_of_kind(noted, KIND_MEMBER) && (!is_image || noted->miss->writes))
        finding_outcome(finding, "The access was left out, and the kernel went on.");
    LOCAL_TEXT(place, 1024);
    add_place(&place, noted);
    point_into_kernel(finding, place.data, noted->launch->command, noted->line);
    return finding;
}

static void note_other_line(struct finding *finding, const struct noted_miss *noted) {
    LOCAL_TEXT(text, 2048);
    add_access(&text, noted);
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
        struct noted_miss noted = {checked, launches[miss->launch], miss, checked->lines.rows[i].columns};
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
    point_into_kernel(finding, place.data, launch, line);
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
            report_divergence(checked->lines.rows[strtoul(checked->barriers.rows[i].columns[0], NULL, 10)].columns,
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
