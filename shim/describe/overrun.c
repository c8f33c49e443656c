#include "describe/overrun.h"

#include "describe/contents.h"
#include "describe/notes.h"
#include "model/kernels.h"

static void note_likely_cause(struct finding *finding, const struct overrun *overrun,
                              const struct kernel_parameter *parameter) {
    const struct work *work = &overrun->launch->work;
    const struct memory *memory = &overrun->memory->memory;
    uint64_t items = work_items(work);
    size_t element = overrun->element;
    if (overrun->offset < 0)
        finding_note(finding, "help", "an index is negative; do the first work-items lack a test for the edge?");
    else if (finding_note_smaller_type(finding, overrun->memory, parameter))
        return;
    else if (element && strstr(parameter->type->text, "3*") && memory->size % (element / 4 * 3) == 0 &&
             memory->size < items * element)
        finding_note(finding, "help",
                     "a %.*s takes the room of four components, %zu bytes, and the buffer holds %zu of three each; pad "
                     "them, or use vload3 and vstore3",
                     (int)strcspn(parameter->type->text, "*"), parameter->type->text, element,
                     memory->size / (element / 4 * 3));
    else if (element > 1 && memory->size == items)
        finding_note(finding, "help",
                     "the buffer has as many bytes as there are work-items: was its size given in elements? %lu "
                     "elements take %lu bytes",
                     items, items * element);
    else if (element && items > memory->size / element)
        finding_note(finding, "help",
                     "the global size of %lu exceeds the buffer's %zu elements; have the kernel skip the work-items "
                     "past the end, or size the buffer for them",
                     items, memory->size / element);
    if (memory->root->memory.pointers_uploaded)
        finding_note(finding, "help", "the buffer holds host addresses, put there at %s",
                     site_location(memory->root->memory.pointers_uploaded));
}

static void note_local_size(struct finding *finding, const struct overrun *overrun) {
    const size_t *local = overrun->launch->work.local;
    int64_t items = (int64_t)(local[0] * local[1] * local[2]);
    if (overrun->element > 1 && overrun->size == items)
        finding_note(finding, "help",
                     "it has as many bytes as the group has work-items: was its size given in elements? %ld elements "
                     "take %ld bytes",
                     items, items * overrun->element);
}

void add_overrun(struct text *text, const struct overrun *overrun) {
    int64_t offset = overrun->offset, from_origin = offset - overrun->origin, element = overrun->element;
    uint64_t distance = offset < 0 ? -(uint64_t)offset : (uint64_t)(offset - overrun->size);
    text_add(text, "%s ", overrun->verb);
    if (!*overrun->name)
        text_add(text, "through argument %zu", overrun->argument);
    else if (element)
        text_add(text, "%s[%ld]", overrun->name, from_origin / element - (from_origin % element < 0));
    else
        text_add(text, "through %s", overrun->name);
    text_add(text, ", %lu byte%s %s its %ld-byte %s", distance, plural(distance), offset < 0 ? "before" : "past",
             overrun->size, overrun->kind);
}

struct finding *overrun_finding_about(const struct overrun *overrun, uint64_t subject) {
    const struct command *launch = overrun->launch;
    LOCAL_TEXT(access, 512);
    add_overrun(&access, overrun);
    struct finding *finding = finding_open(RULE_KERNEL_OUT_OF_BOUNDS, launch->site, subject, "kernel %s %s",
                                           launch->signature->name->text, access.data);
    if (!finding)
        return NULL;
    finding_note(finding, "access", "at byte offset %ld of %s", overrun->offset,
                 overrun->argument == NO_ARGUMENT ? overrun->name
                                                  : argument_name(launch->signature, overrun->argument).text);
    finding_note_object(finding, overrun->memory);
    finding_note_command(finding, "launch", launch);
    if (overrun->memory)
        note_likely_cause(finding, overrun, &launch->signature->parameters[overrun->argument]);
    else if (overrun->argument != NO_ARGUMENT)
        note_local_size(finding, overrun);
    return finding;
}

struct finding *overrun_finding(const struct command *launch, size_t argument, const struct object *memory,
                                int64_t offset, const char *verb) {
    const struct kernel_parameter *parameter = &launch->signature->parameters[argument];
    struct overrun overrun = {launch,
                              argument,
                              memory,
                              offset,
                              verb,
                              parameter->name->text,
                              "buffer",
                              (int64_t)memory->memory.size,
                              (int64_t)parameter->size,
                              0};
    struct finding *finding = overrun_finding_about(&overrun, hash_pair(launch->signature->name->id, argument));
    finding_note_exact_checks(finding, launch);
    return finding;
}
