// The buffers in which twins note bad accesses. Launches from one site share one, and it is read where the program
// waits.
#include "device/side_queue.h"
#include "driver/driver.h"
#include "model/kernels.h"
#include "tools/instrument/internal.h"

enum { LAUNCHES_PER_REPORT = 256, MOST_OPEN = 64 };

struct report {
    struct link link;
    struct twin *twin;
    cl_mem buffer;
    size_t count, complete; // launches; the first `complete` are known to be over
    struct checked_launch *launches[LAUNCHES_PER_REPORT];
};

static struct list reports;

// One whose first launch is over takes no more, or a program that always has work in flight would never let it rest.
static struct report *open_report_like(const struct command *command) {
    size_t tries = MOST_OPEN;
    for (struct link *link = reports.last; link && tries--; link = link->previous) {
        struct report *report = (struct report *)link;
        const struct command *first = report->launches[0]->command;
        if (first->site == command->site && first->signature == command->signature && first->queue == command->queue &&
            !report->complete && report->count < LAUNCHES_PER_REPORT)
            return report;
    }
    return NULL;
}

static struct checked_launch *new_launch(const struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    struct checked_launch *launch =
        arena_allocate(sizeof *launch + kernel->signature->count * sizeof *launch->arguments);
    launch->command = command_pin(call->command);
    for (size_t i = 0; i < kernel->signature->count; i++) {
        struct object *object = kernel->arguments[i].object;
        launch->arguments[i].memory = object && object_is_memory(object) ? object_pin(object) : NULL;
        if (object && object->kind == OBJECT_SVM)
            launch->arguments[i].before = kernel->arguments[i].pointer - object->memory.range.start;
    }
    return launch;
}

struct report_place report_place_for(struct twin *twin, const struct call *call) {
    struct report *report = open_report_like(call->command);
    if (!report) {
        cl_mem buffer = spare_take(&twin->clean_reports);
        if (!buffer && !(buffer = own_zeroed_buffer(twin->program->context, twin->report_size)))
            return (struct report_place){0};
        // The report may not be read until the context's last release, when it is too late to make a queue.
        side_queue_open(twin->program->context);
        report = arena_allocate(sizeof *report);
        report->twin = twin;
        report->buffer = buffer;
        twin->users++;
        list_append(&reports, &report->link);
    }
    struct checked_launch *launch = report->launches[report->count] = new_launch(call);
    return (struct report_place){report->buffer, report->count++, launch};
}

static void discard(struct report *report, bool is_clean) {
    if (is_clean)
        spare_put(&report->twin->clean_reports, report->buffer);
    else
        release_own_buffer(report->twin->program->context, report->buffer);
    for (struct checked_launch **launch = report->launches; launch < report->launches + report->count; launch++) {
        for (size_t i = 0; i < (*launch)->command->signature->count; i++)
            object_unpin((*launch)->arguments[i].memory);
        command_unpin((*launch)->command);
        arena_free(*launch);
    }
    twin_let_go(report->twin);
    arena_free(report);
}

static bool read_start(const struct report *report, void *into, size_t size) {
    struct object *context = report->twin->program->context;
    cl_command_queue queue = side_queue_take(context);
    bool was_read =
        queue && succeeded(DRIVER(clEnqueueReadBuffer, queue, report->buffer, CL_TRUE, 0, size, into, 0, NULL, NULL));
    side_queue_give_back(context);
    return was_read;
}

static void check(struct report *report) {
    struct report_contents start;
    bool was_read = read_start(report, &start, sizeof start);
    if (was_read && start.has_misses) {
        size_t size = sizeof start + report->twin->lines.count * sizeof(struct miss);
        struct report_contents *contents = arena_allocate(size);
        if (read_start(report, contents, size))
            report_misses(report->twin, contents->misses, report->launches, report->count);
        arena_free(contents);
    }
    discard(report, was_read && !start.has_misses);
}

static bool is_at_rest(struct report *report) {
    for (; report->complete < report->count; report->complete++) {
        const struct checked_launch *launch = report->launches[report->complete];
        if (!launch->was_rejected && !launch->command->awaited && !launch->command->is_recorded)
            return false;
    }
    return true;
}

// Work on a report lets go of the lock, so those that are due are first moved to a list of this thread's own.
static struct list take_reports(const struct object *context) {
    struct list taken = {0};
    for (struct link *link = reports.first, *next; link; link = next) {
        struct report *report = (struct report *)link;
        next = link->next;
        if (context ? report->twin->program->context == context : is_at_rest(report)) {
            list_remove(&reports, link);
            list_append(&taken, link);
        }
    }
    return taken;
}

static void finish_reports(struct list taken) {
    for (struct report *report; (report = (struct report *)taken.first);) {
        list_remove(&taken, &report->link);
        if (is_at_rest(report) && !whereabouts.in_callback)
            check(report);
        else
            discard(report, false);
    }
}

void exact_check_settled(void) {
    if (reports.first && !whereabouts.in_callback)
        finish_reports(take_reports(NULL));
}

void reports_drop_context(const struct object *context) {
    finish_reports(take_reports(context));
}

void exact_after_fork(void) {
    reports = (struct list){0};
}
