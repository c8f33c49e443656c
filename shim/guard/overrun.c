#include "guard/overrun.h"

#include "objects/kernels.h"

static void note_likely_cause(struct finding *finding, const struct overrun *overrun,
                              const struct kernel_parameter *parameter) {
    const struct work *work = &overrun->launch->work;
    const struct memory *memory = &overrun->memory->memory;
    uint64_t items = saturating_multiply(saturating_multiply(work->global[0], work->global[1]), work->global[2]);
    size_t element = parameter->size;
    if (overrun->offset < 0)
        finding_note(finding, "help", "an index is negative; do the first work-items lack a test for the edge?");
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

struct finding *overrun_finding(const struct overrun *overrun) {
    const struct command *launch = overrun->launch;
    const struct kernel_parameter *parameter = &launch->signature->parameters[overrun->argument];
    int64_t offset = overrun->offset, size = (int64_t)overrun->memory->memory.size, element = (int64_t)parameter->size;
    LOCAL_TEXT(place, 256);
    if (!*parameter->name->text)
        text_add(&place, "through argument %zu", overrun->argument);
    else if (element)
        text_add(&place, "%s[%ld]", parameter->name->text, (offset - (offset < 0 ? element - 1 : 0)) / element);
    else
        text_add(&place, "through %s", parameter->name->text);
    int64_t distance = offset < 0 ? -offset : offset - size;
    struct finding *finding =
        finding_open(RULE_KERNEL_OUT_OF_BOUNDS, launch->site, hash_mix(launch->signature->name->id, overrun->argument),
                     "kernel %s %s %s, %ld byte%s %s its %ld-byte buffer", launch->signature->name->text, overrun->verb,
                     place.data, distance, plural(distance), offset < 0 ? "before" : "past", size);
    finding_note(finding, "access", "at byte offset %ld of %s", offset,
                 argument_name(launch->signature, overrun->argument).text);
    finding_note_object(finding, overrun->memory);
    finding_note_command(finding, "launch", launch);
    if (finding)
        note_likely_cause(finding, overrun, parameter);
    return finding;
}
