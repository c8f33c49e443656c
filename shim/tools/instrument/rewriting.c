// The conversation with the rewriter.
#include "base/fields.h"
#include "base/helper.h"
#include "base/process.h"
#include "device/readback.h"
#include "device/side_queues.h"
#include "tools/instrument/internal.h"

// Each round can bring in headers with conditionals of their own.
enum { MOST_ROUNDS = 16, MOST_FAILED_PROBES = 3 };

// All that probes have said on a device.
struct probed {
    struct attachment attachment;
    char answers[];
};

static const struct attachment_kind probed_kind = {sizeof(struct probed)};

static const char *answers_of(const struct object *device) {
    const struct probed *probed = attachment_of(device, &probed_kind);
    return probed ? probed->answers : "";
}

static void add_answers(struct object *device, const char *answers, size_t size) {
    struct probed *old = attachment_of(device, &probed_kind);
    struct probed *probed = arena_allocate(sizeof *probed + strlen(answers_of(device)) + size + 1);
    memcpy(stpcpy(probed->answers, answers_of(device)), answers, size);
    if (old)
        detach(device, &old->attachment);
    arena_free(old);
    attach(device, &probed_kind, &probed->attachment);
}

cl_program build_for(struct checked_program *checked, const struct own_unit *units, size_t count,
                     const char *link_options) {
    char *log;
    cl_program program = own_program(checked->program->context, checked->device, units, count, link_options, &log);
    if (program)
        return program;
    const char *error = strstr(log, "error");
    LOCAL_TEXT(reason, 512);
    text_add(&reason, "the driver does not build what clsan made of it: %.*s; try another driver",
             error ? (int)smaller(strcspn(error, "\n"), 400) : INT_MAX, error ? error : "it gives no reason");
    arena_free(log);
    checked->reason = intern(reason.data)->text;
    return NULL;
}

static bool run_probe(struct object *context, const struct object *device, cl_program program, char *answers) {
    cl_command_queue queue = side_queue_take(context, device);
    cl_kernel kernel = DRIVER(clCreateKernel, program, PROBE_KERNEL, NULL);
    cl_mem buffer = own_zeroed_buffer(context, PROBE_CAPACITY);
    size_t one = 1;
    bool ran =
        queue && kernel && buffer && succeeded(DRIVER(clSetKernelArg, kernel, 0, sizeof(cl_mem), &buffer)) &&
        succeeded(DRIVER(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL)) &&
        readback_now(
            &(struct read_request){.context = context, .device = device, .buffer = buffer, .size = PROBE_CAPACITY},
            answers);
    own_release_buffer(context, buffer);
    if (kernel)
        DRIVER(clReleaseKernel, kernel);
    side_queue_give_back(context);
    return ran;
}

static bool probe_device(struct checked_program *checked, cl_program program) {
    struct object *context = checked->program->context;
    char *answers = arena_allocate(PROBE_CAPACITY + 1);
    char *last_break = run_probe(context, checked->device, program, answers) ? strrchr(answers, '\n') : NULL;
    own_release_program(context, program);
    if (last_break)
        add_answers(checked->device, answers, last_break + 1 - answers);
    arena_free(answers);
    return last_break;
}

static void take_table(struct checked_program *checked, char *table) {
    struct rows program = take_rows(&table, 'R', 2), kernels = take_rows(&table, 'K', 5);
    checked->report_size = row_number(program.rows, 0);
    checked->traits = row_number(program.rows, 1);
    checked->lines = take_rows(&table, 'L', 3);
    checked->barriers = take_rows(&table, 'B', 1);
    checked->objects = take_rows(&table, 'O', 4);
    checked->values = take_rows(&table, 'V', 1);
    checked->kernels = arena_allocate(kernels.count * sizeof *checked->kernels);
    for (const struct row *row = kernels.rows; row < kernels.rows + kernels.count; row++)
        checked->kernels[checked->kernel_count++] = (struct checked_kernel){.name = row->columns[0],
                                                                            .passings = row->columns[1],
                                                                            .traits = row_number(row, 2),
                                                                            .local_room = row_number(row, 3),
                                                                            .paddings = row->columns[4]};
    arena_free(kernels.rows);
    arena_free(program.rows);
}

static void take_checked(struct checked_program *checked, char *fields) {
    take_table(checked, take_field(&fields));
    const char *link_options = take_field(&fields);
    checked->link_options = *link_options ? link_options + strspn(link_options, " ") : NULL;
    for (const char *options; (options = take_field(&fields));) {
        size_t size = checked->unit_count * sizeof *checked->units;
        checked->units = arena_grow(checked->units, size, size + sizeof *checked->units);
        checked->units[checked->unit_count++] = (struct own_unit){options, take_field(&fields)};
    }
}

// In arena memory, or NULL.
static char *reply_to(const char *request, const struct recipe *recipe, const char *rewriter) {
    struct cache_entry entry;
    const char *answers = answers_of(recipe->device);
    reply_entry(&entry, process.cache_folder, rewriter, request, recipe->device->device.description->text, answers,
                recipe->text);
    char *reply = cache_read(&entry, arena_allocate);
    if (reply)
        return reply;
    char *input = rewriter_request(request, recipe->device, answers, recipe->time_ns, recipe->text);
    reply = helper_run_with(REWRITER, input, strlen(input));
    arena_free(input);
    return reply;
}

// Returns the probe that the rewriter asks for, if it does.
static struct own_unit ask_rewriter(struct checked_program *checked, const char *request, const struct recipe *recipe) {
    char path[PATH_MAX];
    const char *rewriter = helper_path(REWRITER, path);
    char *fields = rewriter ? reply_to(request, recipe, rewriter) : NULL;
    arena_free(checked->reply);
    checked->reply = fields;
    checked->reason = NULL;
    const char *verdict = take_field(&fields);
    if (!verdict) {
        checked->reason =
            rewriter ? REWRITER " failed or ran out of time; it needs libclang, and a source of under 32 MiB"
                     : REWRITER " is not installed beside clsan; install libclang-dev and clang, and build again";
    } else if (strcmp(verdict, "declined") == 0) {
        checked->reason = intern(take_field(&fields))->text;
    } else if (strcmp(verdict, "checked") == 0) {
        take_checked(checked, fields);
    } else if (strcmp(verdict, "probe") == 0) {
        const char *options = take_field(&fields);
        return (struct own_unit){options, take_field(&fields)};
    }
    return (struct own_unit){0};
}

bool rewrite_program(struct checked_program *checked, const char *request, const struct recipe *recipe, bool may_wait) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        struct own_unit probe = ask_rewriter(checked, request, recipe);
        if (!probe.source)
            return true;
        checked->reason = "clsan has to run a probe first, which it cannot inside a callback; build it outside";
        if (!may_wait)
            return false;
        cl_program program = build_for(checked, &probe, 1, NULL);
        if (!program)
            return true;
        checked->reason = "the device was too busy, or unable, to tell its predefined macros; build while it is idle";
        if (!probe_device(checked, program))
            return ++checked->failed_probes >= MOST_FAILED_PROBES;
    }
    return true;
}
