// Keeps track of which launches could have broken a canary, and looks when that is cheap.
#include "tools/guard/internal.h"

#include "base/lock.h"
#include "describe/notes.h"
#include "describe/overrun.h"
#include "model/accesses.h"
#include "model/kernels.h"

#include <sched.h>

enum { MOST_LOOKS_PER_WAIT = 256 };
#define MOST_RETAINED (64 * MIB)

static struct list suspected;
static size_t retained_bytes;

void canaries_forget(struct guard *guard) {
    if (guard->suspect_count)
        list_remove(&suspected, &guard->link);
    for (size_t i = 0; i < guard->suspect_count; i++) {
        command_unpin(guard->suspects[i].command);
        object_unpin(guard->suspects[i].memory);
    }
    guard->suspect_count = 0;
    guard->has_more_suspects = guard->is_urgent = false;
}

void guard_after_fork(void) {
    while (suspected.first)
        canaries_forget(LIST_ITEM(suspected.first, struct guard, link));
    read_only_after_fork();
}

static void add_suspect(struct guard *guard, struct suspect suspect) {
    struct suspect *slot = guard->suspects, *end = slot + guard->suspect_count;
    while (slot < end && (slot->command->site != suspect.command->site ||
                          slot->command->signature != suspect.command->signature || slot->argument != suspect.argument))
        slot++;
    if (!guard->suspect_count)
        list_append(&suspected, &guard->link);
    if (slot == guard->suspects + MOST_SUSPECTS) {
        guard->has_more_suspects = true;
        slot--;
    }
    struct suspect old = slot < end ? *slot : (struct suspect){0};
    guard->suspect_count += slot == end;
    *slot =
        (struct suspect){command_pin(suspect.command), object_pin(suspect.memory), suspect.argument, suspect.may_write};
    command_unpin(old.command);
    object_unpin(old.memory);
}

// The padding is filled in the launch's own queue, so that nothing has to be waited for.
static OUT_OF_LINE bool arm(struct guard *guard, struct call *call) {
    if (guard->arming)
        return true;
    cl_event filled = NULL;
    if (enqueue_fill(guard, object_handle(call->queue), call->command->follows_all_earlier ? NULL : &filled) !=
        CL_SUCCESS)
        return false;
    if (filled)
        call_add_wait(call, filled);
    call->command->must_be_seen_to_end = true;
    if (!guard->arming)
        guard->arming = command_pin(call->command);
    return true;
}

// The first few launches of each kernel are always checked at the next wait.
static bool is_unproven(struct signature *signature) {
    enum { FIRST_LAUNCHES = 4 };
    return signature->launches < FIRST_LAUNCHES;
}

void canaries_before_launch(struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    for (size_t i = 0; i < kernel->signature->count; i++) {
        struct object *memory = kernel->arguments[i].object;
        struct guard *guard = guard_of(memory);
        bool may_write = !kernel->signature->parameters[i].is_read_only;
        if (!guard || memory->kind == OBJECT_IMAGE || (!may_write && guard->kind != GUARD_PAGES) ||
            memory->context != call->queue->context)
            continue;
        bool is_urgent = is_unproven(kernel->signature);
        if (guard->kind == GUARD_PADDING && !guard->arming &&
            !((is_urgent || can_afford_a_look(LOOK_LAST)) && arm(guard, call)))
            continue;
        add_suspect(guard, (struct suspect){call->command, memory, i, may_write});
        guard->is_urgent |= is_urgent;
    }
}

// A wait is no proof: in rusticl 22, clFinish returns at once if the queue has just been flushed.
static bool is_filled(const struct guard *guard) {
    const struct command *arming = guard->arming;
    return arming && arming->awaited && command_has_nothing_to_tell(arming);
}

static bool is_at_rest(const struct guard *guard) {
    for (size_t i = 0; i < guard->suspect_count; i++)
        if (!guard->suspects[i].command->awaited)
            return false;
    return !guard->is_busy &&
           (guard->kind != GUARD_PADDING || (is_filled(guard) && !memory_pending_command(guard->root)));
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

static void report_broken(struct guard *guard, int64_t offset) {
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

static void check(struct guard *guard) {
    int64_t offset;
    uint64_t newest = newest_command;
    // A kernel that has faulted has been reported, and has most likely been through the slack on its way.
    if (look_at_canaries(guard, &offset) && !guard->is_breached && !guard->is_abandoned)
        report_broken(guard, offset);
    if (guard->is_breached)
        block_close_guards(guard->block);
    guard->is_breached = false;
    // Another thread may have launched while the lock was let go.
    if (newest == newest_command || is_at_rest(guard))
        canaries_forget(guard);
}

static void let_go(struct guard *guard) {
    cl_mem handle = object_handle(guard->root);
    retained_bytes -= guard->root->memory.size;
    guard_discard(guard);
    DRIVER(clReleaseMemObject, handle);
}

void guard_check_settled(bool all) {
    if (whereabouts.in_callback)
        return;
    read_only_check_settled();
    for (size_t left = all ? suspected.count : smaller(suspected.count, MOST_LOOKS_PER_WAIT); left && suspected.first;
         left--) {
        struct guard *guard = LIST_ITEM(suspected.first, struct guard, link);
        list_remove(&suspected, &guard->link);
        list_append(&suspected, &guard->link);
        if (!is_at_rest(guard))
            continue;
        if (all || guard->kind != GUARD_PADDING || guard->is_urgent ||
            can_afford_a_look(guard->is_retained ? LOOK_LAST : LOOK_ROUTINE))
            check(guard);
        if (guard->is_retained)
            let_go(guard);
        else if (guard->is_abandoned)
            guard_discard(guard);
    }
}

// Another thread's look must not find the memory gone. Returns whether that thread is left to discard the guard.
static bool outlast_look(struct guard *guard) {
    const struct object *root = guard->root;
    while (guard->is_busy) {
        if (root->kind == OBJECT_BUFFER) {
            DRIVER(clRetainMemObject, object_handle(root));
            if ((guard->is_retained = guard->is_busy)) {
                retained_bytes += root->memory.size;
                return true;
            }
            DRIVER(clReleaseMemObject, object_handle(root));
        } else if (whereabouts.in_callback) {
            // The look may need this very thread.
            return guard->is_abandoned = true;
        } else {
            unsigned depth = lock_suspend();
            sched_yield();
            lock_resume(depth);
        }
    }
    return false;
}

bool canaries_last_check(struct guard *guard) {
    const struct object *root = guard->root;
    if (outlast_look(guard))
        return false;
    if (!guard->suspect_count || (guard->kind == GUARD_PADDING && whereabouts.in_callback))
        return true;
    if (guard->kind == GUARD_PAGES || is_at_rest(guard)) {
        if (guard->kind != GUARD_PADDING || guard->is_urgent || can_afford_a_look(LOOK_LAST))
            check(guard);
        return true;
    }
    if (guard->kind != GUARD_PADDING || root->kind != OBJECT_BUFFER || root->memory.has_destructor ||
        root->context->destroyed || retained_bytes + root->memory.size > MOST_RETAINED)
        return true;
    guard->is_busy = true;
    DRIVER(clRetainMemObject, object_handle(root));
    guard->is_busy = false;
    retained_bytes += root->memory.size;
    guard->is_retained = true;
    return false;
}

void canaries_drop_context(struct object *context) {
    for (struct link *link = suspected.first; link;) {
        struct guard *guard = LIST_ITEM(link, struct guard, link);
        bool goes = guard->is_retained && !guard->is_busy && guard->root->context == context;
        if (goes)
            let_go(guard);
        link = goes ? suspected.first : link->next;
    }
}

void canaries_after_launch(struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    struct command *command = call->command;
    kernel->signature->launches++;
    for (size_t i = 0; i < kernel->signature->count; i++) {
        struct guard *guard = guard_of(kernel->arguments[i].object);
        if (guard && call->status != CL_SUCCESS) {
            // It never ran, and a fill ahead of it may not have either.
            canaries_forget(guard);
            if (guard->arming == command) {
                guard->arming = NULL;
                command_unpin(command);
            }
        } else if (guard && guard->is_watched && command->event && !command->is_gated && !command->awaited &&
                   !whereabouts.in_callback && !(blind_spots & BLIND_TO_WAITS)) {
            guard->is_urgent = true;
            if (DRIVER(clFinish, object_handle(call->queue)) == CL_SUCCESS)
                command_await(command);
        }
    }
}

void canaries_before_unmap(struct call *call) {
    struct guard *guard = guard_of(call->objects[PARAMETER_INDEX(clEnqueueUnmapMemObject, memory)]);
    int64_t offset;
    if (!guard || guard->kind != GUARD_PAGES || guard->suspect_count || !look_at_canaries(guard, &offset) ||
        guard->is_breached)
        return;
    struct finding *finding = finding_open(RULE_BUFFER_OVERFLOW, call->site, 0,
                                           "while it was mapped, the host wrote at offset %ld of the %zu-byte %s",
                                           offset, guard->root->memory.size, object_name(guard->root).text);
    finding_note_object(finding, guard->root);
    finding_close(finding);
}
