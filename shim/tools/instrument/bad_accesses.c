// Findings for accesses that are outside their object, or misaligned.
#include "describe/overrun.h"
#include "tools/instrument/misses.h"

static struct overrun overrun_for(const struct noted_miss *noted) {
    const struct miss *miss = noted->miss;
    const struct command *command = noted->launch->command;
    const char *const *object = noted->object;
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
                            .element =
                                strchr(object[OBJECT_STRIDES], ' ') ? 0 : strtol(object[OBJECT_STRIDES], NULL, 10),
                            .origin = is_argument ? (int64_t)noted->launch->arguments[argument].before : 0};
}

static bool is_of_kind(const struct noted_miss *noted, const char *kind) {
    return strcmp(noted->object[OBJECT_KIND], kind) == 0;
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
    } else if (miss->detail) {
        text_add(text, "%s through %s at byte offset %lu, which lacks the %u-byte alignment of the type", overrun.verb,
                 overrun.name, miss->offset, 1U << miss->detail);
    } else {
        add_overrun(text, &overrun);
    }
}

static void add_numbered_item(struct text *text, const struct noted_miss *noted) {
    const struct work *work = &noted->launch->command->work;
    uint64_t item[3], rest = noted->miss->item;
    for (size_t i = 0; i < COUNT_OF(item); i++) {
        item[i] = work->offset[i] + rest % larger(work->global[i], 1);
        rest /= larger(work->global[i], 1);
    }
    text_add(text, "work-item (%lu, %lu, %lu)", item[0], item[1], item[2]);
}

static void add_item(struct text *text, const struct noted_miss *noted) {
    uint32_t count = noted->miss->count;
    add_numbered_item(text, noted);
    if (count > 1)
        text_add(text, "; %u more access%s at this line", count - 1, count == 2 ? "" : "es");
}

static enum rule rule_of(const struct noted_miss *noted) {
    return noted->miss->detail ? RULE_MISALIGNED_ACCESS : RULE_KERNEL_OUT_OF_BOUNDS;
}

static struct finding *open_finding(const struct noted_miss *noted, uint64_t subject, const char *summary) {
    const struct miss *miss = noted->miss;
    struct overrun overrun = overrun_for(noted);
    bool is_image = is_of_kind(noted, KIND_IMAGE);
    struct finding *finding;
    if (is_image || miss->detail) {
        finding = open_about_launch(rule_of(noted), noted, subject, summary);
        finding_note_object(finding, overrun.memory);
        finding_note(finding, "help", "%s",
                     !is_image      ? "use vload and vstore, which need only one component's alignment"
                     : miss->writes ? "have the work-items beyond get_image_dim do nothing"
                                    : "test the coordinates, or read through a sampler that clamps them");
    } else {
        finding = overrun_finding_about(&overrun, subject);
        if (miss->offset < miss->size)
            finding_note(finding, "note",
                         "the access begins inside, at byte offset %lu, and is wider than what is left", miss->offset);
    }
    if (!is_of_kind(noted, KIND_ROW) && !is_of_kind(noted, KIND_MEMBER) && (!is_image || miss->writes))
        finding_outcome(finding, "The access was left out, and the kernel went on.");
    return finding;
}

const struct wording bad_access_wording = {rule_of, add_access, add_item, open_finding};
