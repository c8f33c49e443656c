// Turns a report's misses into findings. A launch gets one, for its first faulty line, and that lists the others.
#include "tools/instrument/misses.h"

#include "finding/suppressed.h"
#include "tools/inspect/nans.h"

void add_line(struct text *text, const struct command *launch, const char *const *line) {
    if (*line[LINE_FILE])
        text_add(text, "%s", line[LINE_FILE]);
    else
        text_add(text, "%s source", launch->signature->name->text);
    text_add(text, ", line %s", line[LINE_NUMBER]);
}

struct race_sides sides_of(const struct noted_miss *noted) {
    struct race_sides sides;
    memcpy(&sides, &noted->miss->size, sizeof sides);
    return sides;
}

// An id has the group's number above the work-item's, in as few bits as hold that.
void add_item_by_id(struct text *text, const struct noted_miss *noted, uint64_t id) {
    const struct work *work = &noted->launch->command->work;
    struct race_sides sides = sides_of(noted);
    uint64_t local[] = {sides.last_x + 1, sides.last_y + 1, sides.last_z + 1}, per_group = 1, global_id[3];
    while (per_group < local[0] * local[1] * local[2])
        per_group *= 2;
    uint64_t item = id % per_group, group = id / per_group;
    for (size_t i = 0; i < COUNT_OF(local); i++) {
        uint64_t groups = (work->global[i] + local[i] - 1) / local[i];
        global_id[i] = work->offset[i] + group % groups * local[i] + item % local[i];
        group /= groups;
        item /= local[i];
    }
    text_add(text, "work-item (%lu, %lu, %lu) of group %lu", global_id[0], global_id[1], global_id[2], id / per_group);
}

void add_witness(struct text *text, const struct noted_miss *noted) {
    add_item_by_id(text, noted, sides_of(noted).own_id);
}

struct object *memory_named(const struct noted_miss *noted, const char *const *object) {
    size_t argument = strtoul(object[OBJECT_ARGUMENT], NULL, 10);
    return argument < noted->launch->command->signature->count ? noted->launch->arguments[argument].memory : NULL;
}

void add_element(struct text *text, const struct noted_miss *noted, const char *const *object, uint64_t offset) {
    int64_t rest = (int64_t)offset, stride;
    if (memory_named(noted, object))
        rest -= (int64_t)noted->launch->arguments[strtoul(object[OBJECT_ARGUMENT], NULL, 10)].before;
    text_add(text, "%s", object[OBJECT_NAME]);
    for (char *strides = (char *)object[OBJECT_STRIDES]; (stride = strtol(strides, &strides, 10));) {
        int64_t index = rest / stride - (rest % stride < 0);
        text_add(text, "[%ld]", index);
        rest -= index * stride;
    }
    if (rest)
        text_add(text, ", from its byte %ld", rest);
}

struct finding *open_about_launch(enum rule rule, const struct noted_miss *noted, uint64_t subject,
                                  const char *summary) {
    const struct command *launch = noted->launch->command;
    struct finding *finding =
        finding_open(rule, launch->site, subject, "kernel %s %s", launch->signature->name->text, summary);
    finding_note_command(finding, "launch", launch);
    return finding;
}

static uint64_t subject_at(const struct command *launch, const char *const *line) {
    return hash_string(hash_pair(launch->signature->name->id, strtoul(line[LINE_NUMBER], NULL, 10)), line[LINE_FILE]);
}

// A race is the same from either side.
static uint64_t subject_of(const struct noted_miss *noted) {
    const struct command *launch = noted->launch->command;
    return subject_at(launch, noted->line) + (noted->other_line ? subject_at(launch, noted->other_line) : 0);
}

static struct kernel_line kernel_line_of(const struct command *launch, const char *const *line) {
    return (struct kernel_line){launch->signature->name->text, line[LINE_FILE], line[LINE_NUMBER], line[LINE_TEXT]};
}

static void point_into_kernel(struct finding *finding, const char *place, const struct command *launch,
                              const char *const *line) {
    finding_point_into_kernel(finding, place, "enqueued", kernel_line_of(launch, line));
}

static bool is_line_suppressed(enum rule rule, const struct command *launch, const char *const *line) {
    LOCAL_TEXT(place, 1024);
    text_add(&place, "%s:%s", launch->signature->name->text, line ? line[LINE_NUMBER] : "");
    return line && is_suppressed(&(struct suppression_subject){rule_rows[rule].id, "", NULL, place.data});
}

// Whether a line has been listed in another's finding. With `lists`, it is from now on.
static bool is_listed(const struct noted_miss *noted, enum rule rule, bool lists) {
    static struct table listed;
    uint64_t key = hash_mix(hash_mix(subject_of(noted), noted->launch->command->site->id), rule);
    return lists ? !table_add_key(&listed, key) : !!table_find(&listed, key);
}

static void add_place(struct text *text, const struct noted_miss *noted, const struct wording *wording) {
    add_line(text, noted->launch->command, noted->line);
    text_add(text, ", in ");
    wording->add_item(text, noted);
}

static struct finding *open_finding(const struct noted_miss *noted, const struct wording *wording) {
    LOCAL_TEXT(summary, 1024);
    LOCAL_TEXT(place, 1024);
    wording->add_summary(&summary, noted);
    add_place(&place, noted, wording);
    struct finding *finding = wording->open(noted, subject_of(noted), summary.data);
    point_into_kernel(finding, place.data, noted->launch->command, noted->line);
    return finding;
}

static void note_other_line(struct finding *finding, const struct noted_miss *noted, const struct wording *wording) {
    LOCAL_TEXT(text, 2048);
    wording->add_summary(&text, noted);
    text_add(&text, ", at ");
    add_place(&text, noted, wording);
    if (noted->other_line && noted->other_line != noted->line) {
        text_add(&text, ", and at ");
        add_line(&text, noted->launch->command, noted->other_line);
    }
    finding_note(finding, "also", "%s", text.data);
    finding_note(finding, "", "%s | %s", noted->line[LINE_NUMBER], noted->line[LINE_TEXT]);
}

struct contents {
    const struct checked_program *checked;
    const struct miss *misses;
    struct checked_launch *const *launches;
    size_t count;
    bool *is_at_fault; // for each object
};

static const struct miss *miss_at(const struct contents *contents, size_t line, enum miss_kind kind) {
    return &contents->misses[line * miss_kinds(contents->checked->variant != VARIANT_EXACT) + kind];
}

static size_t other_line_of(const struct contents *contents, const struct miss *race) {
    struct race_sides sides;
    memcpy(&sides, &race->size, sizeof sides);
    return sides.other_line < smaller(contents->checked->lines.count, NO_LINE) ? sides.other_line : SIZE_MAX;
}

// A doubtful race is none if the store is one of many equal ones, since the reader's own was among them.
static const struct miss *miss_that_counts(const struct contents *contents, size_t line, enum miss_kind kind) {
    const struct miss *miss = miss_at(contents, line, kind), *doubtful = miss + 1;
    if (miss->is_set || kind != MISS_RACE || !doubtful->is_set)
        return miss->is_set ? miss : NULL;
    size_t store = doubtful->writes ? line : other_line_of(contents, doubtful);
    return store == SIZE_MAX || miss_at(contents, store, MISS_DOUBTFUL_RACE)->count ? NULL : doubtful;
}

// Returns how many there are, in the order of their lines.
static size_t list_misses(const struct contents *contents, enum miss_kind kind, struct noted_miss *list) {
    const struct checked_program *checked = contents->checked;
    size_t count = 0;
    for (size_t i = 0; i < checked->lines.count; i++) {
        const struct miss *miss = miss_that_counts(contents, i, kind);
        bool is_of_value = kind == MISS_UNSET || kind == MISS_NOT_FINITE;
        size_t object = !miss ? 0 : kind == MISS_UNSET ? miss->size : is_of_value ? 0 : miss->object;
        // An unchecked access may have hit the report itself.
        if (!miss || miss->launch >= contents->count || object >= checked->objects.count ||
            (is_of_value && miss->object >= checked->values.count))
            continue;
        // A race or a write that was left out leaves its object unset.
        if (kind == MISS_UNSET && contents->is_at_fault[object])
            continue;
        size_t other = kind == MISS_RACE ? other_line_of(contents, miss) : SIZE_MAX, at = count++;
        for (;
             at && strtoul(list[at - 1].line[LINE_NUMBER], NULL, 10) > row_number(&checked->lines.rows[i], LINE_NUMBER);
             at--)
            list[at] = list[at - 1];
        list[at] = (struct noted_miss){checked,
                                       contents->launches[miss->launch],
                                       miss,
                                       checked->lines.rows[i].columns,
                                       other == SIZE_MAX ? NULL : checked->lines.rows[other].columns,
                                       checked->objects.rows[object].columns};
    }
    return count;
}

// This and report_tallies return whether there was any.
static bool report_misses(const struct contents *contents, enum miss_kind kind, const struct wording *wording) {
    struct noted_miss *list = arena_allocate(contents->checked->lines.count * sizeof *list);
    size_t count = list_misses(contents, kind, list);
    const struct noted_miss *first = NULL;
    bool has_any = false;
    struct finding *finding = NULL;
    for (const struct noted_miss *noted = list; noted < list + count; noted++) {
        const struct command *launch = noted->launch->command;
        enum rule rule = wording->rule(noted);
        if (kind == MISS_NOT_FINITE && contents->checked->traits & PROGRAM_SEEKS_NANS) {
            LOCAL_TEXT(place, 1024);
            add_place(&place, noted, wording);
            nans_take_line(launch, contents->checked->values.rows[noted->miss->object].columns[0], place.data,
                           kernel_line_of(launch, noted->line));
            has_any = true;
            continue;
        }
        if (is_line_suppressed(rule, launch, noted->line) || is_line_suppressed(rule, launch, noted->other_line))
            continue;
        has_any = true;
        if (kind < MISS_UNSET)
            contents->is_at_fault[noted->miss->object] = true;
        if ((first && subject_of(first) == subject_of(noted)) || is_listed(noted, rule, finding))
            continue;
        if (finding)
            note_other_line(finding, noted, wording);
        else
            finding = open_finding(first = noted, wording);
    }
    finding_close(finding);
    arena_free(list);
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

static bool is_uneven(const struct checked_program *checked, const uint8_t *bytes, size_t barrier) {
    size_t row = tallies_per_slot(checked->barriers.count);
    const uint32_t *tallies = (const uint32_t *)(bytes + findings_size(checked)) - REPORT_SLOTS * row;
    bool is = false;
    for (size_t slot = 0; slot < REPORT_SLOTS; slot++)
        is |= tallies[slot * row + barrier] != 0;
    return is;
}

static bool report_tallies(const struct contents *contents) {
    const struct checked_program *checked = contents->checked;
    bool has_any = false;
    for (size_t i = 0; i < checked->barriers.count; i++) {
        if (!is_uneven(checked, (const uint8_t *)contents->misses, i))
            continue;
        has_any = true;
        report_divergence(checked->lines.rows[row_number(&checked->barriers.rows[i], 0)].columns,
                          contents->launches[0]->command, contents->count);
    }
    return has_any;
}

bool report_is_empty(const struct checked_program *checked, const uint8_t *bytes) {
    struct contents contents = {.checked = checked, .misses = (const struct miss *)bytes};
    bool is_empty = true;
    for (size_t i = 0; i < checked->barriers.count; i++)
        is_empty &= !is_uneven(checked, bytes, i);
    for (size_t i = 0; i < checked->lines.count; i++)
        for (enum miss_kind kind = 0; kind < miss_kinds(checked->variant != VARIANT_EXACT); kind++)
            is_empty &= kind == MISS_DOUBTFUL_RACE || !miss_that_counts(&contents, i, kind);
    return is_empty;
}

// A divergent barrier makes races and unset values, and any of the others may make a NaN.
bool report_contents(const struct checked_program *checked, const uint8_t *bytes,
                     struct checked_launch *const *launches, size_t count) {
    if (!*bytes && memcmp(bytes, bytes + 1, findings_size(checked) - 1) == 0)
        return true;
    struct contents contents = {checked, (const struct miss *)bytes, launches, count,
                                arena_allocate(checked->objects.count)};
    bool has_any = report_misses(&contents, MISS_BAD_ACCESS, &bad_access_wording);
    if (!report_tallies(&contents) && checked->variant != VARIANT_EXACT) {
        has_any |= report_misses(&contents, MISS_RACE, &race_wording);
        has_any |= report_misses(&contents, MISS_UNSET, &unset_wording);
        if (!has_any)
            report_misses(&contents, MISS_NOT_FINITE, &not_finite_wording);
    }
    arena_free(contents.is_at_fault);
    return false;
}
