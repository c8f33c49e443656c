// Which launches could have broken a canary.
#include "tools/guard/internal.h"

#include "describe/notes.h"
#include "describe/overrun.h"
#include "model/kernels.h"

struct list suspected;

inline struct guard *guard_at_risk(const struct call *call, size_t argument) {
    const struct kernel *kernel = &call->kernel->kernel;
    const struct object *memory = kernel->arguments[argument].object;
    struct guard *guard = guard_of(memory);
    // Only guard pages catch reads.
    bool is_at_risk = guard && memory->kind != OBJECT_IMAGE && memory->context == call->queue->context &&
                      (guard->kind == GUARD_PAGES ||
                       (!kernel->signature->parameters[argument].is_read_only && !guard->work.has_ended));
    return is_at_risk ? guard : NULL;
}

// These are always checked at the next wait.
inline bool is_among_first_launches(const struct call *call) {
    enum { FIRST_LAUNCHES = 4 };
    return call->kernel->kernel.signature->launches < FIRST_LAUNCHES;
}

static struct suspect suspect_for(const struct call *call, size_t argument) {
    const struct kernel *kernel = &call->kernel->kernel;
    return (struct suspect){call->command, kernel->arguments[argument].object, argument,
                            !kernel->signature->parameters[argument].is_read_only};
}

void suspects_add(struct guard *guard, const struct call *call, size_t argument) {
    const struct command *command = call->command;
    struct suspect *slot = guard->suspects, *end = slot + guard->suspect_count;
    while (slot < end && (slot->command->site != command->site || slot->command->signature != command->signature ||
                          slot->argument != argument))
        slot++;
    if (!guard->suspect_count)
        list_append(&suspected, &guard->link);
    if (slot == guard->suspects + MOST_SUSPECTS) {
        guard->has_more_suspects = true;
        slot--;
    }
    struct suspect old = slot < end ? *slot : (struct suspect){0};
    guard->suspect_count += slot == end;
    *slot = suspect_for(call, argument);
    command_pin(slot->command);
    object_pin(slot->memory);
    command_unpin(old.command);
    object_unpin(old.memory);
    guard->is_urgent |= is_among_first_launches(call) || guard->is_watched;
}

void suspects_forget(struct guard *guard, uint64_t newest) {
    size_t kept = 0;
    for (size_t i = 0; i < guard->suspect_count; i++) {
        struct suspect suspect = guard->suspects[i];
        // One that is being committed has no number yet.
        if ((suspect.command->sequence ? suspect.command->sequence : UINT64_MAX) > newest) {
            guard->suspects[kept++] = suspect;
        } else {
            command_unpin(suspect.command);
            object_unpin(suspect.memory);
        }
    }
    if (guard->suspect_count && !kept) {
        list_remove(&suspected, &guard->link);
        guard->has_more_suspects = guard->is_urgent = false;
    }
    guard->suspect_count = kept;
}

bool suspects_are_awaited(const struct guard *guard) {
    for (size_t i = 0; i < guard->suspect_count; i++)
        if (!guard->suspects[i].command->awaited)
            return false;
    return true;
}

struct suspect suspect_in_progress(const struct guard *guard) {
    LIST_EACH (struct thread, thread, &threads, link) {
        for (const struct call *call = thread->current; call; call = call->outer) {
            bool is_in_progress =
                call->command && call->kernel && !call->command->sequence && call->status == CL_SUCCESS;
            for (size_t i = 0; is_in_progress && i < call->kernel->kernel.signature->count; i++)
                if (guard_at_risk(call, i) == guard)
                    return suspect_for(call, i);
        }
    }
    return (struct suspect){0};
}

static void report_several(struct guard *guard, const struct suspect *first, size_t count, int64_t offset) {
    const struct object *root = guard->root;
    int64_t distance = offset < 0 ? -offset : offset - (int64_t)root->memory.size;
    struct finding *finding = finding_open(
        RULE_KERNEL_OUT_OF_BOUNDS, first->command->site, 0,
        "one of %s%zu launches writes %ld byte%s %s the %zu-byte %s", guard->has_more_suspects ? "more than " : "",
        count, distance, plural(distance), offset < 0 ? "before" : "past", root->memory.size, object_name(root).text);
    finding_note_object(finding, root);
    for (const struct suspect *suspect = first; suspect < guard->suspects + guard->suspect_count; suspect++)
        if (suspect->may_write)
            finding_note_command(finding, suspect == first ? "either" : "or", suspect->command);
    finding_note_exact_checks(finding, first->command);
    finding_outcome(finding, "From now on the buffer is checked after each launch, which will tell them apart.");
    finding_close(finding);
    guard->is_watched = true;
}

void suspects_report(struct guard *guard, int64_t offset) {
    const struct suspect *first = NULL;
    size_t count = 0;
    for (const struct suspect *suspect = guard->suspects; suspect < guard->suspects + guard->suspect_count; suspect++)
        if (suspect->may_write && !count++)
            first = suspect;
    if (count > 1)
        return report_several(guard, first, count, offset);
    if (first)
        finding_close(overrun_finding(first->command, first->argument, first->memory,
                                      offset - (int64_t)first->memory->memory.root_offset, "writes"));
    guard->is_watched = false;
}
