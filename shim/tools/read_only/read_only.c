// A kernel's stores into a CL_MEM_READ_ONLY buffer. For a kernel's first launches with one as a parameter that is not
// const, the buffer's contents before and after are compared.
//
// No read of clsan's is left at the end of the program's queue, where clFinish would wait for it. Memory that belongs
// to the program gets no command at all, since it may be taken back as soon as the launch is over.
#include "base/options.h"
#include "base/peek.h"
#include "describe/notes.h"
#include "device/events.h"
#include "device/readback.h"
#include "device/side_queues.h"
#include "device/traits.h"
#include "model/kernels.h"
#include "tools/tool.h"

#define MOST_COMPARED (256 * KIB)

enum { LAUNCHES_COMPARED = 2, MOST_OPEN = 64 };

struct comparison {
    struct link link;        // in `open`, until the later contents can no longer be spoilt
    struct comparison *next; // of the same launch
    struct command *launch;  // pinned
    struct object *memory;   // pinned
    size_t argument, size;
    const uint8_t *host; // the program's own memory, if that is what the kernel works on
    unsigned users;      // the launch's call, the list, and reads
    bool is_open, is_accepted, is_spoilt, has_before, has_after, has_asked_for_after;
    bool is_read_in_line; // the later contents, in the launch's own queue
    uint8_t copies[];
};

static struct list open;
static unsigned reads_being_enqueued;

static void report_difference(const struct comparison *comparison) {
    const uint8_t *before = comparison->copies, *after = before + comparison->size;
    if (memcmp(before, after, comparison->size) == 0)
        return;
    size_t at = 0;
    while (before[at] == after[at])
        at++;
    const struct command *launch = comparison->launch;
    struct finding *finding = finding_open(
        RULE_READ_ONLY_WRITTEN, launch->site, hash_pair(launch->signature->name->id, comparison->argument),
        "%s is %s, which is CL_MEM_READ_ONLY, and the kernel wrote to it at offset %zu",
        argument_name(launch->signature, comparison->argument).text, object_name(comparison->memory).text, at);
    finding_note_object(finding, comparison->memory);
    finding_note_command(finding, "launch", launch);
    finding_note(finding, "help", "the flag says what kernels do, not the host; create it CL_MEM_READ_WRITE");
    finding_close(finding);
}

static void let_go(struct comparison *comparison) {
    if (--comparison->users)
        return;
    if (comparison->is_accepted && comparison->has_before && comparison->has_after && !comparison->is_spoilt &&
        !blind_spots)
        report_difference(comparison);
    command_unpin(comparison->launch);
    object_unpin(comparison->memory);
    arena_free(comparison);
}

static void close_comparison(struct comparison *comparison, bool is_spoilt) {
    comparison->is_spoilt |= is_spoilt;
    if (comparison->is_open) {
        comparison->is_open = false;
        list_remove(&open, &comparison->link);
        let_go(comparison);
    }
}

static void take_before(void *owner, const uint8_t *bytes) {
    struct comparison *comparison = owner;
    if ((comparison->has_before = bytes))
        memcpy(comparison->copies, bytes, comparison->size);
    let_go(comparison);
}

static void take_after(void *owner, const uint8_t *bytes) {
    struct comparison *comparison = owner;
    if ((comparison->has_after = bytes))
        memcpy(comparison->copies + comparison->size, bytes, comparison->size);
    close_comparison(comparison, false);
    let_go(comparison);
}

static void read_contents(struct comparison *comparison, const struct call *ahead_of, read_handler *handler) {
    struct read_request request = {.context = comparison->memory->context,
                                   .device = comparison->launch->queue->queue.device,
                                   .ahead_of = ahead_of,
                                   .buffer = object_handle(comparison->memory),
                                   .size = comparison->size};
    comparison->users += 2;
    reads_being_enqueued++;
    if (!readback_begin(&request, handler, comparison))
        handler(comparison, NULL);
    reads_being_enqueued--;
    comparison->is_read_in_line = ahead_of && comparison->has_asked_for_after;
    let_go(comparison);
}

static void read_after(struct comparison *comparison, const struct call *ahead_of) {
    comparison->has_asked_for_after = true;
    read_contents(comparison, ahead_of, take_after);
}

static bool may_alias(const struct memory *a, const struct memory *b) {
    uintptr_t a_start = (uintptr_t)a->host_pointer,
              b_start = b->flags & CL_MEM_USE_HOST_PTR ? (uintptr_t)b->host_pointer : b->range.start;
    return a == b || (a->flags & CL_MEM_USE_HOST_PTR && a_start < b_start + b->size && b_start < a_start + a->size);
}

static bool is_other_name_for(const struct object *memory, const struct object *other) {
    return other && object_is_memory(other) && may_alias(&memory->memory.root->memory, &other->memory.root->memory);
}

static bool is_worth_comparing(const struct call *call, size_t index) {
    const struct kernel *kernel = &call->kernel->kernel;
    const struct object *memory = kernel->arguments[index].object;
    if (!memory || memory->kind != OBJECT_BUFFER || !(memory->memory.flags & CL_MEM_READ_ONLY) ||
        memory->memory.flags & MEM_NO_HOST_READS || kernel->signature->parameters[index].is_read_only ||
        memory->memory.root->memory.mappings.count || memory->context != call->queue->context || memory->destroyed)
        return false;
    for (size_t i = 0; i < kernel->signature->count; i++)
        if (kernel->arguments[i].object != memory && is_other_name_for(memory, kernel->arguments[i].object))
            return false;
    return !other_thread_is_enqueueing() && busy_queues.count == !!call->queue->queue.pending.count;
}

static struct comparison *begin_comparison(struct call *call, size_t index) {
    struct object *memory = call->kernel->kernel.arguments[index].object;
    const struct memory *root = &memory->memory.root->memory;
    bool is_programs = root->flags & CL_MEM_USE_HOST_PTR;
    if (is_programs && (busy_queues.count || !root->backing || !alignment_in_place(memory->context)))
        return NULL;
    size_t size = smaller(memory->memory.size, MOST_COMPARED);
    struct comparison *comparison = arena_allocate(sizeof *comparison + 2 * size);
    *comparison = (struct comparison){.launch = command_pin(call->command),
                                      .memory = object_pin(memory),
                                      .argument = index,
                                      .size = size,
                                      .users = 2,
                                      .is_open = true};
    list_append(&open, &comparison->link);
    command_watch_for_end(call);
    if (is_programs) {
        comparison->host = (const uint8_t *)root->host_pointer + memory->memory.root_offset;
        comparison->has_before = peek(comparison->copies, comparison->host, size);
    } else {
        read_contents(comparison, call, take_before);
        side_queue_open(memory->context, call->queue->queue.device);
    }
    return comparison;
}

static OUT_OF_LINE struct comparison *begin_comparisons(struct call *call) {
    struct comparison *first = NULL;
    for (size_t i = 0; i < call->kernel->kernel.signature->count && open.count < MOST_OPEN; i++) {
        struct comparison *comparison = is_worth_comparing(call, i) ? begin_comparison(call, i) : NULL;
        if (comparison) {
            comparison->next = first;
            first = comparison;
        }
    }
    return first;
}

static bool may_change(const struct call *call, const struct comparison *comparison) {
    for (size_t i = 0; call->kernel && i < call->kernel->kernel.signature->count; i++)
        if (is_other_name_for(comparison->memory, call->kernel->kernel.arguments[i].object))
            return true;
    if (call->kernel)
        return comparison->host && call->kernel->kernel.reaches_other_memory;
    const struct region *end = call->transfer.regions + call->transfer.count;
    for (const struct region *region = call->transfer.regions; region < end; region++) {
        uintptr_t start = region->base + region->offset, host = (uintptr_t)comparison->host;
        // Even a read counts, since it may be a map for writing.
        if (region->memory ? is_other_name_for(comparison->memory, region->memory)
                           : host && start < host + comparison->size && host < start + region_span(region))
            return true;
    }
    return !call->transfer.count;
}

static struct comparison *next_at_risk(const struct call *call) {
    LIST_EACH (struct comparison, comparison, &open, link) {
        bool is_behind_read =
            comparison->is_read_in_line && call->command && call->command->queue == comparison->launch->queue;
        if (!is_behind_read && may_change(call, comparison))
            return comparison;
    }
    return NULL;
}

// The last chance to read the contents is just ahead of a command that may change them, in the launch's own queue.
static OUT_OF_LINE void before_command(const struct call *call) {
    for (struct comparison *comparison; (comparison = next_at_risk(call));) {
        if (comparison->is_accepted && !comparison->host && !comparison->has_asked_for_after && call->command &&
            call->command->queue == comparison->launch->queue && !call->wait_count && !other_thread_is_enqueueing())
            read_after(comparison, call);
        else
            close_comparison(comparison, true);
    }
}

static struct comparison *next_needing_handle(const struct object *memory) {
    LIST_EACH (struct comparison, comparison, &open, link) {
        if (comparison->memory == memory && !comparison->host && !comparison->has_asked_for_after)
            return comparison;
    }
    return NULL;
}

static OUT_OF_LINE void before_last_release(const struct object *memory) {
    for (struct comparison *comparison; (comparison = next_needing_handle(memory));)
        close_comparison(comparison, true);
    wait_for_own_enqueues(&reads_being_enqueued);
}

STAGE void *read_only_prepare(struct call *call, const struct function_row *row) {
    if (UNLIKELY(open.first) && row->kind == FUNCTION_ENQUEUE)
        before_command(call);
    else if (row->function == FN_clReleaseMemObject && UNLIKELY(open.first || reads_being_enqueued) &&
             call->objects[0] && !call->objects[0]->references)
        before_last_release(call->objects[0]);
    const struct command *launch = call_command(call, row);
    bool is_early = launch && call->kernel && UNLIKELY(launch->signature->launches < LAUNCHES_COMPARED);
    return is_early && options.kernels != KERNELS_OFF && launch->follows_all_earlier && !launch->is_gated &&
                   !blind_spots
               ? begin_comparisons(call)
               : NULL;
}

static OUT_OF_LINE void conclude(struct comparison *first, bool is_accepted) {
    for (struct comparison *comparison = first, *next; comparison; comparison = next) {
        next = comparison->next;
        comparison->is_accepted = is_accepted;
        if (!is_accepted)
            close_comparison(comparison, true);
        let_go(comparison);
    }
}

STAGE void read_only_commit(struct call *call, const struct function_row *row, void *state) {
    if (call_command(call, row) && UNLIKELY(state))
        conclude(state, true);
}

void read_only_rollback(struct call *call, void *state) {
    (void)call;
    conclude(state, false);
}

static OUT_OF_LINE void compare_host_memory(const struct command *launch) {
    for (struct link *link = open.first, *next; link; link = next) {
        struct comparison *comparison = (struct comparison *)link;
        next = link->next;
        if (comparison->launch != launch || !comparison->host)
            continue;
        comparison->has_after = comparison->memory->memory.root->memory.backing &&
                                peek(comparison->copies + comparison->size, comparison->host, comparison->size);
        close_comparison(comparison, false);
    }
}

static struct comparison *next_due(void) {
    LIST_EACH (struct comparison, comparison, &open, link) {
        if (!comparison->host && !comparison->has_asked_for_after && command_is_surely_over(comparison->launch))
            return comparison;
    }
    return NULL;
}

STAGE void read_only_settled(enum moment moment, struct command *retired) {
    if (LIKELY(!open.first) || moment == MOMENT_DEATH)
        return;
    if (moment == MOMENT_RETIRED)
        return compare_host_memory(retired);
    for (struct comparison *comparison; (comparison = next_due());)
        read_after(comparison, NULL);
}

void read_only_after_fork(void) {
    open = (struct list){0};
}
