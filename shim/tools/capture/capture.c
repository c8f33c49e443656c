// dump= and capture=. For capture=errors every launch is captured, and its folder is removed once it is over and no
// finding has named it. So whatever kills the process leaves the launches that were in flight.
#include "base/clock.h"
#include "base/options.h"
#include "base/output.h"
#include "call/answer.h"
#include "device/readback.h"
#include "model/accesses.h"
#include "record/contents.h"
#include "record/records.h"
#include "tools/capture/arrays.h"
#include "tools/capture/program.h"
#include "tools/tool.h"

#include <fnmatch.h>

enum { MOST_SUSPECTS = 256, MOST_ANNOUNCED = 10 };
enum purpose { DUMP, CAPTURE, PURPOSES };

struct saving {
    struct folder *folder; // NULL if the launch is not wanted for this
    size_t count;
    struct saved_memory *memories; // pinned
    struct array_file **afterwards;
};

struct launches {
    struct table_entry entry; // by the kernel's name
    uint64_t count;
};

struct savings {
    struct launches *launches;
    struct saving of[PURPOSES];
};

struct suspect {
    struct link link;
    struct command *launch; // pinned
    struct folder *folder;
};

static struct {
    struct table launches;
    struct list suspects;
    struct tally {
        uint64_t most_launches, saved;
    } tallies[PURPOSES];
} state;

static const char *const purpose_names[] = {"dump", "capture"};

static const option_LAUNCHES *wish_for(enum purpose purpose) {
    return purpose == DUMP ? &options.dump : &options.capture;
}

static bool is_on(void) {
    return UNLIKELY(*options.dump.text || *options.capture.text);
}

static bool saves_errors(enum purpose purpose) {
    return purpose == CAPTURE && options_capture_errors();
}

static bool is_wanted(enum purpose purpose, const char *name, uint64_t number) {
    const option_LAUNCHES *wish = wish_for(purpose);
    if (saves_errors(purpose))
        return true;
    if (!*wish->text || fnmatch(wish->pattern, name, 0) != 0)
        return false;
    state.tallies[purpose].most_launches = larger(state.tallies[purpose].most_launches, number);
    return !wish->number || wish->number == number;
}

static bool overlap(const struct view *a, const struct view *b) {
    if (a->memory->kind == OBJECT_IMAGE || b->memory->kind == OBJECT_IMAGE)
        return a->memory == b->memory;
    return a->memory->memory.root == b->memory->memory.root && a->start < b->start + b->size &&
           b->start < a->start + a->size;
}

// In a capture, arguments that overlap have to do so again.
static struct saved_memory *add_memory(struct saving *saving, enum purpose purpose, const struct kernel *kernel,
                                       size_t index) {
    struct saved_memory *saved = saving->memories;
    struct view view, other;
    if (!view_of(kernel, index, &view))
        return NULL;
    while (saved < saving->memories + saving->count && (purpose == DUMP || !overlap(&saved->view, &view)))
        saved++;
    if (saved == saving->memories + saving->count) {
        const char *name = kernel->signature->parameters[index].name->text;
        struct text text = text_over(saved->name, sizeof saved->name);
        add_file_name(&text, name);
        text_add(&text, text.length ? "" : "argument%zu", index);
        for (size_t i = 0; purpose == CAPTURE && view.memory->kind != OBJECT_IMAGE && i < 2 * kernel->signature->count;
             i++)
            if (i % kernel->signature->count > index && view_of(kernel, i % kernel->signature->count, &other) &&
                overlap(&view, &other))
                view_widen(&view, &other);
        saved->view = view;
        object_pin(view.memory);
        saving->count++;
    }
    saved->is_written |= purpose == DUMP || parameter_may_write(&kernel->signature->parameters[index]);
    return saved;
}

static struct array_file *new_array(const struct saving *saving, size_t index, const char *side,
                                    const struct call *launch) {
    LOCAL_TEXT(name, 512);
    text_add(&name, "%s.%s.npy", saving->memories[index].name, side);
    return array_file_new(saving->folder, name.data, &saving->memories[index].view, &launch->command->work);
}

static void let_go(struct saving *saving) {
    for (size_t i = 0; i < saving->count; i++) {
        array_file_drop(saving->afterwards[i]);
        object_unpin(saving->memories[i].view.memory);
    }
    if (saving->folder)
        folder_let_go(saving->folder);
    arena_free(saving->memories);
    arena_free(saving->afterwards);
    *saving = (struct saving){0};
}

static void abandon(struct saving *saving) {
    if (saving->folder)
        folder_remove(saving->folder);
    let_go(saving);
}

static void begin_saving(struct saving *saving, enum purpose purpose, struct escort *escort, uint64_t number) {
    const struct call *launch = escort->launch;
    const struct kernel *kernel = &launch->kernel->kernel;
    LOCAL_TEXT(stem, 512);
    add_file_name(&stem, call_kernel_name(launch));
    text_add(&stem, "-%lu", number);
    if (!(saving->folder = folder_new(stem.data, purpose_names[purpose])))
        return;
    struct saved_memory **of_arguments = arena_allocate(kernel->signature->count * sizeof(void *));
    saving->memories = arena_allocate(kernel->signature->count * sizeof *saving->memories);
    saving->afterwards = arena_allocate(kernel->signature->count * sizeof(void *));
    for (size_t i = 0; i < kernel->signature->count; i++)
        of_arguments[i] = add_memory(saving, purpose, kernel, i);
    const char *reason = purpose == CAPTURE ? write_program(saving->folder, launch, number, of_arguments) : NULL;
    arena_free(of_arguments);
    for (size_t i = 0; i < saving->count && !reason; i++) {
        struct array_file *before = new_array(saving, i, "before", launch);
        array_file_fill(before, &saving->memories[i].view, escort);
        if (!before ||
            (saving->memories[i].is_written && !(saving->afterwards[i] = new_array(saving, i, "after", launch))))
            reason = "";
        else if (escort->has_failed)
            reason = "the driver refuses to read its arguments";
    }
    static struct table said;
    if (reason && *reason && table_add_key(&said, kernel->signature->name->id))
        output_notice("kernel %s gets no %s: %s", call_kernel_name(launch), purpose_names[purpose], reason);
    if (reason)
        abandon(saving);
}

static void conclude_suspect(struct suspect *suspect) {
    list_remove(&state.suspects, &suspect->link);
    if (suspect->launch->is_in_finding)
        state.tallies[CAPTURE].saved++;
    else
        folder_remove(suspect->folder);
    suspect->launch->capture = NULL;
    command_unpin(suspect->launch);
    folder_let_go(suspect->folder);
    arena_free(suspect);
}

static void add_suspect(struct call *call, struct folder *folder) {
    struct suspect suspect = {.launch = command_pin(call->command), .folder = folder};
    folder->users++;
    call->command->capture = folder->path;
    call->command->is_in_finding |= call->has_finding;
    list_append(&state.suspects, arena_copy(&suspect, sizeof suspect));
    if (state.suspects.count > MOST_SUSPECTS)
        conclude_suspect((struct suspect *)state.suspects.first);
}

static void clear_suspects(bool is_at_exit) {
    for (struct link *link = state.suspects.first, *next; link && (is_at_exit || !readbacks_are_pending());
         link = next) {
        next = link->next;
        if (is_at_exit || ((struct suspect *)link)->launch->awaited)
            conclude_suspect((struct suspect *)link);
    }
}

static OUT_OF_LINE struct savings *before_launch(struct call *call) {
    const struct interned *name = call->command->signature->name;
    struct savings *savings = arena_allocate(sizeof *savings);
    if (!(savings->launches = (struct launches *)table_find(&state.launches, name->id)))
        table_insert(&state.launches, (void *)(savings->launches = arena_copy(&(struct launches){{name->id, NULL}, 0},
                                                                              sizeof(struct launches))));
    uint64_t number = ++savings->launches->count;
    struct escort escort = {.launch = call};
    for (enum purpose purpose = 0; purpose < PURPOSES; purpose++)
        if (is_wanted(purpose, name->text, number) && call->queue->queue.device)
            begin_saving(&savings->of[purpose], purpose, &escort, number);
    // The launch may be the end of the process.
    if (escort_wait(&escort))
        array_files_collect(0, NULL);
    escort_end(&escort);
    if (savings->of[DUMP].folder)
        record_dump(call->id, basename(savings->of[DUMP].folder->path));
    if (savings->of[CAPTURE].folder && options_capture_errors())
        add_suspect(call, savings->of[CAPTURE].folder);
    return savings;
}

STAGE void *capture_prepare(struct call *call, const struct function_row *row) {
    if (!is_on())
        return NULL;
    if (call_ended_context(call, row))
        array_files_collect(now_ns() + SECOND_NS, call_ended_context(call, row));
    return call_command(call, row) && call->kernel ? before_launch(call) : NULL;
}

static OUT_OF_LINE void after_launch(struct call *call, struct savings *savings) {
    struct escort escort = {.launch = call, .is_behind = true};
    for (enum purpose purpose = 0; purpose < PURPOSES; purpose++) {
        struct saving *saving = &savings->of[purpose];
        for (size_t i = 0; i < saving->count; i++) {
            array_file_fill(saving->afterwards[i], &saving->memories[i].view, &escort);
            saving->afterwards[i] = NULL;
        }
        if (saving->folder && !saves_errors(purpose) && state.tallies[purpose].saved++ < MOST_ANNOUNCED)
            output_notice("%s of kernel %s: %s", purpose_names[purpose], call_kernel_name(call), saving->folder->path);
        let_go(saving);
    }
    escort_end(&escort);
    arena_free(savings);
}

STAGE void capture_commit(struct call *call, const struct function_row *row, void *savings) {
    (void)row;
    if (UNLIKELY(savings))
        after_launch(call, savings);
}

// The finding about a launch that the driver rejects is still to come.
void capture_rollback(struct call *call, void *data) {
    struct savings *savings = data;
    bool is_suspect = call->command->capture;
    savings->launches->count--;
    abandon(&savings->of[DUMP]);
    (is_suspect ? let_go : abandon)(&savings->of[CAPTURE]);
    arena_free(savings);
}

static void sum_up(enum purpose purpose) {
    const option_LAUNCHES *wish = wish_for(purpose);
    const struct tally *tally = &state.tallies[purpose];
    const char *name = purpose_names[purpose];
    if (saves_errors(purpose) ? tally->saved : tally->saved > MOST_ANNOUNCED)
        output_notice("%s=%s has saved %lu launch%s", name, wish->text, tally->saved, tally->saved == 1 ? "" : "es");
    else if (*wish->text && !tally->most_launches && !saves_errors(purpose))
        output_notice("%s=%s matches no kernel that was launched", name, wish->text);
    else if (tally->most_launches < wish->number)
        output_notice("%s=%s was never reached: no kernel that matches had over %lu launch%s", name, wish->text,
                      tally->most_launches, tally->most_launches == 1 ? "" : "es");
}

STAGE void capture_settled(enum moment moment, struct command *retired) {
    (void)retired;
    if (is_on() && (moment == MOMENT_LULL || moment == MOMENT_EXIT)) {
        escorts_catch_up();
        array_files_collect(moment == MOMENT_EXIT ? now_ns() + SECOND_NS : 0, NULL);
        clear_suspects(false);
    } else if (is_on() && moment == MOMENT_FAREWELL) {
        clear_suspects(true);
        for (enum purpose purpose = 0; purpose < PURPOSES; purpose++)
            sum_up(purpose);
    }
}

void capture_after_fork(void) {
    memset(&state, 0, sizeof state);
    array_files_after_fork();
}
