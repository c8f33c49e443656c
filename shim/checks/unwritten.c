// Reads of bytes that nothing has written.
#include "checks/subjects.h"

#include "model/accesses.h"
#include "model/kernels.h"
#include "model/written.h"

static bool is_worth_checking(const struct object *root) {
    return root && UNLIKELY(!is_written_whole(&root->memory)) && !root->memory.unwritten_is_reported;
}

static void report_whole(struct call *call, int argument, struct object *memory) {
    struct finding *finding =
        call_finding_about(call, RULE_UNWRITTEN_BUFFER, argument, "%s reads %s, which nothing has written",
                           user_name(call->command, argument).text, object_name(memory).text);
    memory->memory.root->memory.unwritten_is_reported = true;
    finding_note_object(finding, memory);
    finding_note(finding, "help", "a new buffer's contents are undefined; upload or fill it first");
    finding_close(finding);
}

static void report_part(struct call *call, int argument, struct object *memory, enum rule rule,
                        struct span_of_bytes gap, size_t element) {
    uint64_t start = gap.start - memory->memory.root_offset;
    struct finding *finding = call_finding_about(
        call, rule, hash_pair(call->site->id, argument), "%s reads bytes %lu to %lu of %s, which nothing has written",
        user_name(call->command, argument).text, start, start + gap.end - gap.start - 1, object_name(memory).text);
    memory->memory.root->memory.unwritten_is_reported = rule == RULE_UNWRITTEN_BUFFER;
    finding_note_object(finding, memory);
    if (element > 1 && start * element == start + gap.end - gap.start)
        finding_note(finding, "help",
                     "only %lu bytes were written: was that size given in elements? %lu elements take %lu bytes", start,
                     start, start * element);
    else
        finding_note(finding, "help", "a new buffer's contents are undefined; upload or fill all that is read");
    finding_close(finding);
}

static bool is_passed_twice(const struct kernel *kernel, size_t index) {
    for (size_t i = 0; i < kernel->signature->count; i++)
        if (i != index && argument_root(kernel, i) == argument_root(kernel, index) &&
            parameter_may_write(&kernel->signature->parameters[i]))
            return true;
    return false;
}

// The elements that it certainly reads. Where the source does not show them, it may be plain that it has one for each
// work-item.
static struct span_of_bytes elements_read(const struct call *call, struct parameter_facts facts,
                                          const struct memory *memory) {
    const struct kernel *kernel = &call->kernel->kernel;
    const struct work *work = &call->command->work;
    uint64_t end = saturating_add(work->offset[0], work->global[0]), count = memory->size / facts.size;
    int64_t bound;
    if (facts.first_reads == TOUCH_EVERY_ITEM)
        return (struct span_of_bytes){work->offset[0], smaller(end, count)};
    if (facts.first_reads == TOUCH_FIRST_ITEM && kernel->signature->bound &&
        launch_integer(call->command, kernel->signature->bound - 1, &bound))
        return (struct span_of_bytes){work->offset[0], smaller(smaller(end, count), (uint64_t)larger(bound, 0))};
    bool is_sized_in_elements =
        memory->root->memory.written[0].end == memory->root_offset + count && work_items(work) == count;
    return (struct span_of_bytes){0, is_sized_in_elements ? count : 0};
}

// Work-items that only fill up the last group may compute what is never used.
static bool is_padding(const struct work *work, struct span_of_bytes gap, struct span_of_bytes read, size_t element) {
    uint64_t size = gap.end - gap.start, whole = read.end - read.start;
    return gap.end == read.end && (whole - size) * element != whole && size != whole &&
           (work->has_local ? size / element < work->local[0] && 2 * size != whole : size < whole / 8);
}

static void check_argument_is_written(struct call *call, size_t index) {
    const struct kernel *kernel = &call->kernel->kernel;
    struct object *object = kernel->arguments[index].object;
    const struct memory *memory = &object->memory, *root = &memory->root->memory;
    struct parameter_facts facts = parameter_facts(call->kernel, index);
    if (!facts.first_reads || !facts.size || is_passed_twice(kernel, index))
        return;
    struct span_of_bytes whole = {memory->root_offset, memory->root_offset + memory->size},
                         gap = first_unwritten(root, whole);
    if (gap.end - gap.start == memory->size)
        return report_whole(call, (int)index, object);
    struct span_of_bytes read = elements_read(call, facts, memory);
    read = (struct span_of_bytes){whole.start + smaller(read.start, read.end) * facts.size,
                                  whole.start + read.end * facts.size};
    gap = first_unwritten(root, read);
    // A part of an element may be a member that is not used.
    if (gap.end - gap.start >= facts.size)
        report_part(call, (int)index, object,
                    facts.first_reads == TOUCH_EVERY_ITEM && is_padding(&call->command->work, gap, read, facts.size)
                        ? RULE_UNWRITTEN_ELEMENTS
                        : RULE_UNWRITTEN_BUFFER,
                    gap, facts.size);
}

static void check_source_is_written(struct call *call, const struct region *region) {
    const struct memory *root = &region->memory->memory.root->memory;
    if (!is_written_in_part(root))
        return report_whole(call, NOT_AN_ARGUMENT, region->memory);
    uint64_t start = region->memory->memory.root_offset + region->offset;
    struct span_of_bytes gap = first_unwritten(root, (struct span_of_bytes){start, start + region_solid_bytes(region)});
    if (gap.end && region->memory->kind == OBJECT_BUFFER &&
        (call->transfer.count == 1 || !call->transfer.regions[1].memory))
        report_part(call, NOT_AN_ARGUMENT, region->memory, RULE_UNWRITTEN_ELEMENTS, gap, 0);
}

// A command that was to fill the memory may have been one that failed. Full checks tell whether a value is used.
STAGE void check_reads_are_written(struct call *call) {
    const struct command *command = call->command;
    if (blind_spots & BLIND_TO_CONTENTS || command->is_gated || any_command_was_rejected || command->has_full_checks)
        return;
    // Mapping to read and write is a common way to fill a new buffer.
    for (const struct region *region = call->transfer.regions; region < call->transfer.regions + call->transfer.count;
         region++)
        if (region->memory && !region->writes && is_worth_checking(region->memory->memory.root))
            check_source_is_written(call, region);
    for (size_t i = 0; call->kernel && i < command->signature->count; i++)
        if (is_worth_checking(argument_root(&call->kernel->kernel, i)) && !work_is_empty(&command->work))
            check_argument_is_written(call, i);
}
