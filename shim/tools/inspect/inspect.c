// inspect=summary: figures for each launch's memory arguments, before and after. Those of memory that nothing has
// written since are taken over.
#include "base/clock.h"
#include "base/options.h"
#include "base/output.h"
#include "call/answer.h"
#include "device/quirks.h"
#include "model/accesses.h"
#include "model/written.h"
#include "record/records.h"
#include "tools/inspect/nans.h"
#include "tools/inspect/summaries.h"
#include "tools/tool.h"

// A record has room for this many arguments.
enum { MOST_ARGUMENTS = 128, MOST_PENDING = 256, MOST_UNFINISHED_ASKED = 4 };

// Of a root.
struct history {
    struct attachment attachment;
    struct interned *writer;
    struct site *writer_site;
    bool was_uploaded;
    bool changes_unseen;
    uint64_t key; // of the view, the queue and the era that `latest` is for
    struct summary *latest;
};

struct inspected {
    struct view view; // its memory only lasts for the call
    struct history origin;
    size_t index;
    struct summary *sides[2];
};

struct inspection {
    struct link link;
    struct command *launch; // pinned
    uint64_t call_id;       // 0 if the driver has rejected it
    size_t count;
    struct inspected arguments[];
};

static const struct attachment_kind history_kind = {sizeof(struct history)};
static struct list pending;
// Moves on when any memory may have changed.
static uint64_t era;

static struct history *history_of(const struct object *memory) {
    return attachment_for(memory->memory.root, &history_kind);
}

static void replace_latest(struct history *history, struct summary *summary, uint64_t key) {
    struct summary *old = history->latest;
    history->latest = summary_hold(summary);
    history->key = key;
    summary_let_go(old);
}

// A command behind a gate may run after any later one.
static void note_writer(const struct call *call, const struct object *memory, bool is_upload) {
    struct history *history = history_of(memory);
    history->writer = call->kernel ? call->kernel->kernel.signature->name : intern(call->row->name);
    history->writer_site = call->site;
    history->was_uploaded = is_upload;
    history->changes_unseen |= call->command && call->command->is_gated;
    history->key = 0;
}

static uint64_t key_of(const struct view *view, const struct command *launch) {
    uint64_t key = hash_mix(hash_mix(hash_pair(view->memory->serial, view->memory->kind), (uintptr_t)view->type),
                            launch->queue->serial);
    return hash_mix(key, era) | 1;
}

static struct summary *summary_for(const struct view *view, struct escort *escort) {
    const struct command *launch = escort->launch->command;
    const struct object *root = view->memory->memory.root;
    struct history *history = history_of(root);
    uint64_t key = key_of(view, launch);
    if (history->latest && history->key == key && launch->follows_all_earlier && !history->changes_unseen &&
        root->kind != OBJECT_SVM && !(root->memory.flags & CL_MEM_USE_HOST_PTR) && !root->memory.mappings.count &&
        !(blind_spots & BLIND_TO_CONTENTS))
        return summary_hold(history->latest);
    struct summary *summary = summary_begin(view, escort);
    replace_latest(history, summary, key);
    return summary;
}

// What a kernel leaves of new memory has to be the same in every run. Behind a gate, a later command may write it
// first.
static void fill_if_new(const struct view *view, struct escort *escort) {
    static const uint32_t pattern = NEW_MEMORY_PATTERN;
    const struct object *root = view->memory->memory.root;
    size_t size = view->size / sizeof pattern * sizeof pattern;
    if (is_written_in_part(&root->memory) || escort->launch->command->is_gated || blind_spots & BLIND_TO_CONTENTS ||
        other_thread_is_enqueueing())
        return;
    if (root->kind == OBJECT_IMAGE)
        ESCORT(escort, clEnqueueFillImage, object_handle(view->memory), (cl_uint[4]){0}, (size_t[3]){0},
               view->memory->memory.image.extent);
    else if (view->memory->kind == OBJECT_BUFFER && root->memory.was_made_blank && size && can_fill_up_to(root, size))
        ESCORT(escort, clEnqueueFillBuffer, object_handle(view->memory), &pattern, sizeof pattern, 0, size);
}

static void record(const struct inspection *inspection) {
    struct argument_contents *all = arena_allocate(inspection->count * sizeof *all);
    size_t room = inspection->count * (sizeof *all / sizeof(uint64_t) + 1) * LONGEST_NUMBER;
    struct encoder out = encoder_over(arena_allocate(room), room);
    for (size_t i = 0; i < inspection->count; i++) {
        const struct inspected *argument = &inspection->arguments[i];
        const struct kernel_parameter *parameter = &inspection->launch->signature->parameters[argument->index];
        const struct view *view = &argument->view;
        const struct history *origin = &argument->origin;
        all[i] = (struct argument_contents){
            argument->index,
            (parameter->facts.uses & USE_MAY_READ && !parameter->is_write_only ? CONTENTS_ARE_READ : 0) |
                (parameter_may_write(parameter) ? CONTENTS_ARE_WRITTEN : 0),
            view->scalar,
            view->width,
            view->lanes,
            view->size / view->width,
            origin->writer ? record_string(origin->writer) : 0,
            origin->writer_site ? record_site(origin->writer_site) : 0,
            origin->was_uploaded,
            .figures = {{0}}};
        for (int side = BEFORE; side <= AFTER; side++) {
            if (summary_figures(argument->sides[side])) {
                all[i].flags |= CONTENTS_HAS_BEFORE << side;
                all[i].figures[side] = *summary_figures(argument->sides[side]);
            }
        }
        put_contents(&out, &all[i]);
    }
    record_contents(inspection->call_id, &out);
    nans_consider(inspection->launch, all, inspection->count);
    arena_free(out.start);
    arena_free(all);
}

static bool is_over(const struct inspection *inspection, uint64_t deadline_ns) {
    for (size_t i = inspection->count; i--;)
        if (!summary_is_over(inspection->arguments[i].sides[AFTER], deadline_ns) ||
            !summary_is_over(inspection->arguments[i].sides[BEFORE], deadline_ns))
            return false;
    return true;
}

static void conclude(struct inspection *inspection) {
    if (inspection->call_id)
        record(inspection);
    for (size_t i = 0; i < 2 * inspection->count; i++)
        summary_let_go(inspection->arguments[i / 2].sides[i % 2]);
    command_unpin(inspection->launch);
    arena_free(inspection);
}

// Those of a context that is ending, or with NULL of any, are given up after the deadline.
static void collect(uint64_t deadline_ns, const struct object *context) {
    struct list unfinished = {0};
    for (struct inspection *inspection; (deadline_ns || unfinished.count < MOST_UNFINISHED_ASKED) &&
                                        (inspection = (struct inspection *)pending.first);) {
        bool is_last_chance = deadline_ns && (!context || inspection->launch->queue->context == context);
        list_remove(&pending, &inspection->link);
        if (is_over(inspection, is_last_chance && inspection->launch->awaited ? deadline_ns : 0) || is_last_chance)
            conclude(inspection);
        else
            list_append(&unfinished, &inspection->link);
    }
    for (struct link *link; (link = unfinished.last);) {
        list_remove(&unfinished, link);
        list_prepend(&pending, link);
    }
}

static OUT_OF_LINE struct inspection *begin_inspection(struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    struct inspection *inspection =
        arena_allocate(sizeof *inspection + kernel->signature->count * sizeof *inspection->arguments);
    struct escort escort = {.launch = call};
    inspection->launch = command_pin(call->command);
    for (size_t i = 0; i < kernel->signature->count && inspection->count < MOST_ARGUMENTS && call->queue->queue.device;
         i++) {
        struct inspected *argument = &inspection->arguments[inspection->count];
        if (!view_of(kernel, i, &argument->view) || argument->view.memory->context != call->queue->context)
            continue;
        inspection->count++;
        object_pin(argument->view.memory);
        argument->index = i;
        argument->origin = *history_of(argument->view.memory);
        if (parameter_may_write(&kernel->signature->parameters[i]))
            fill_if_new(&argument->view, &escort);
        argument->sides[BEFORE] = summary_for(&argument->view, &escort);
    }
    escort_end(&escort);
    return inspection;
}

static void hand_in(struct inspection *inspection) {
    for (size_t i = 0; i < inspection->count; i++)
        object_unpin(inspection->arguments[i].view.memory);
    list_append(&pending, &inspection->link);
}

static void end_inspection(struct call *call, struct inspection *inspection) {
    const struct signature *signature = call->command->signature;
    struct escort escort = {.launch = call, .is_behind = true};
    for (struct inspected *argument = inspection->arguments; argument < inspection->arguments + inspection->count;
         argument++) {
        if (!parameter_may_write(&signature->parameters[argument->index]))
            continue;
        note_writer(call, argument->view.memory, false);
        argument->sides[AFTER] = summary_for(&argument->view, &escort);
    }
    // Each holds a buffer until it is over.
    if (pending.count >= MOST_PENDING)
        escort_wait(&escort);
    escort_end(&escort);
    inspection->call_id = call->id;
    hand_in(inspection);
    if (pending.count % (MOST_PENDING / 16) == 1)
        collect(0, NULL);
}

static OUT_OF_LINE void before_other_call(struct call *call) {
    struct object *context = call_ended_context(call, call->row), *gone = call->freed ? call->freed
                                                                          : call->row->kind == FUNCTION_RELEASE
                                                                              ? call->objects[0]
                                                                              : NULL;
    if (gone && object_is_memory(gone) && gone->memory.root->destroyed)
        replace_latest(history_of(gone), NULL, 0);
    if (context) {
        collect(now_ns() + SECOND_NS, context);
        summaries_leave_context(context);
    } else if (call_asks_for_references(call, call->row)) {
        collect(0, NULL);
    }
}

STAGE void *inspect_prepare(struct call *call, const struct function_row *row) {
    if (LIKELY(!options_inspect()))
        return NULL;
    if (call_command(call, row) && call->kernel)
        return begin_inspection(call);
    before_other_call(call);
    return NULL;
}

static OUT_OF_LINE void commit(struct call *call, struct inspection *inspection) {
    const struct region *regions = call->transfer.regions;
    if (inspection)
        return end_inspection(call, inspection);
    if (call->created && object_is_memory(call->created) && call->created->memory.flags & MEM_TAKES_HOST_POINTER)
        return note_writer(call, call->created, true);
    for (size_t i = 0; call->command && i < call->transfer.count; i++)
        if (regions[i].memory && regions[i].writes)
            note_writer(call, regions[i].memory,
                        call->transfer.count == 1 || !regions[!i].memory ||
                            history_of(regions[!i].memory)->was_uploaded);
    // Such as an unmap, or a native kernel.
    era += call->command && !call->transfer.count && !strstr(call->row->name, "Marker") &&
           !strstr(call->row->name, "Barrier");
}

STAGE void inspect_commit(struct call *call, const struct function_row *row, void *state) {
    (void)row;
    if (UNLIKELY(options_inspect()))
        commit(call, state);
}

void inspect_rollback(struct call *call, void *state) {
    (void)call;
    hand_in(state);
}

STAGE void inspect_settled(enum moment moment, struct command *retired) {
    (void)retired;
    if (UNLIKELY(options_inspect()) && (moment == MOMENT_LULL || moment == MOMENT_EXIT)) {
        escorts_catch_up();
        collect(moment == MOMENT_EXIT ? now_ns() + SECOND_NS : 0, NULL);
    } else if (moment == MOMENT_FAREWELL) {
        nans_at_exit();
    }
}

void inspect_after_fork(void) {
    pending = (struct list){0};
    era++;
    nans_after_fork();
}
