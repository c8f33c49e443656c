// The buffers in which checked kernels note bad accesses. Launches from one site share one, and it is read after the
// program's waits.
#include "device/readback.h"
#include "device/side_queues.h"
#include "tools/instrument/internal.h"

enum { MOST_OPEN = 64 };

struct report {
    struct link link;
    struct checked_program *checked;
    cl_mem buffer;
    size_t count, complete; // launches; the first `complete` are known to be over
    struct checked_launch *launches[LAUNCHES_PER_REPORT];
};

static struct list reports;

// One whose first launch is over takes no more, or a program that always has work in flight would never let it rest.
static struct report *open_report_like(const struct checked_program *checked, const struct command *command) {
    size_t tries = MOST_OPEN;
    for (struct link *link = reports.last; link && tries--; link = link->previous) {
        struct report *report = (struct report *)link;
        const struct command *first = report->launches[0]->command;
        if (report->checked == checked && first->site == command->site && first->signature == command->signature &&
            first->queue == command->queue && !report->complete && report->count < LAUNCHES_PER_REPORT)
            return report;
    }
    return NULL;
}

static struct checked_launch *new_launch(struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    struct checked_launch *launch =
        arena_allocate(sizeof *launch + kernel->signature->count * sizeof *launch->arguments);
    launch->command = command_pin(call->command);
    command_watch_for_end(call);
    for (size_t i = 0; i < kernel->signature->count; i++) {
        struct object *object = kernel->arguments[i].object;
        launch->arguments[i].memory = object && object_is_memory(object) ? object_pin(object) : NULL;
        launch->arguments[i].before = argument_origin(&kernel->arguments[i]);
    }
    return launch;
}

// On NVIDIA, the first launch with a buffer that was given contents blocks until the kernels ahead of it have ended.
static cl_mem new_report_buffer(const struct checked_program *checked, const struct command *launch) {
    struct object *context = checked->program->context;
    if (!launch->follows_all_earlier)
        return own_zeroed_buffer(context, checked->report_size);
    cl_mem buffer = own_buffer(context, 0, checked->report_size, NULL);
    if (buffer && succeeded(DRIVER(clEnqueueFillBuffer, object_handle(launch->queue), buffer, "", 1, 0,
                                   checked->report_size, 0, NULL, NULL)))
        return buffer;
    own_release_buffer(context, buffer);
    return NULL;
}

struct report_place report_place_for(struct checked_program *checked, struct call *call) {
    struct report *report = open_report_like(checked, call->command);
    if (!report) {
        cl_mem buffer = spare_take(&checked->clean_reports);
        if (!buffer && !(buffer = new_report_buffer(checked, call->command)))
            return (struct report_place){0};
        // The report may not be read until the context's last release, when it is too late to make a queue.
        side_queue_open(checked->program->context, checked->device);
        report = arena_allocate(sizeof *report);
        report->checked = checked;
        report->buffer = buffer;
        checked->users++;
        list_append(&reports, &report->link);
    }
    struct checked_launch *launch = report->launches[report->count] = new_launch(call);
    return (struct report_place){report->buffer, report->count++, launch};
}

static void discard(struct report *report, bool is_clean) {
    if (is_clean)
        spare_put(&report->checked->clean_reports, report->buffer);
    else
        own_release_buffer(report->checked->program->context, report->buffer);
    for (struct checked_launch **launch = report->launches; launch < report->launches + report->count; launch++) {
        for (size_t i = 0; i < (*launch)->command->signature->count; i++)
            object_unpin((*launch)->arguments[i].memory);
        command_unpin((*launch)->command);
        arena_free(*launch);
    }
    checked_program_let_go(report->checked);
    arena_free(report);
}

static void take_contents(void *owner, const uint8_t *bytes) {
    struct report *report = owner;
    discard(report, bytes && report_contents(report->checked, bytes, report->launches, report->count));
}

static bool begin_reading(struct report *report) {
    const struct checked_program *checked = report->checked;
    struct read_request request = {.context = checked->program->context,
                                   .device = checked->device,
                                   .buffer = report->buffer,
                                   .size = findings_size(checked)};
    return !whereabouts.in_callback && readback_begin(&request, take_contents, report);
}

static bool is_at_rest(struct report *report) {
    for (; report->complete < report->count; report->complete++) {
        const struct checked_launch *launch = report->launches[report->complete];
        if (!launch->was_rejected && !command_is_surely_over(launch->command))
            return false;
    }
    return true;
}

// Otherwise nothing shows that the buffer has been zeroed.
static bool has_accepted_launch(const struct report *report) {
    for (size_t i = 0; i < report->count; i++)
        if (!report->launches[i]->was_rejected)
            return true;
    return false;
}

// Work on a report lets go of the lock, so those that are due are first moved to a list of this thread's own.
static void finish_reports(const struct object *context) {
    struct list taken = {0};
    for (struct link *link = reports.first, *next; link; link = next) {
        struct report *report = (struct report *)link;
        next = link->next;
        if (context ? report->checked->program->context == context : is_at_rest(report)) {
            list_remove(&reports, link);
            list_append(&taken, link);
        }
    }
    for (struct report *report; (report = (struct report *)taken.first);) {
        list_remove(&taken, &report->link);
        if (!is_at_rest(report) || !has_accepted_launch(report) || !begin_reading(report))
            discard(report, false);
    }
}

void reports_read_due(void) {
    finish_reports(NULL);
}

void reports_leave_context(const struct object *context) {
    finish_reports(context);
}

void reports_after_fork(void) {
    reports = (struct list){0};
}
