// The conversation with the rewriter.
#include "base/helper.h"
#include "base/process.h"
#include "device/readback.h"
#include "device/side_queues.h"
#include "tools/instrument/internal.h"

#include <stdlib.h>

// Each round can bring in headers with conditionals of their own.
enum { MOST_ROUNDS = 16 };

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

static char *ask_rewriter(const struct checked_program *checked) {
    const struct program *program = &checked->program->program;
    const char *input[] = {"rewrite",
                           process.cache_folder,
                           program->options ? program->options : "",
                           answers_of(checked->device),
                           program->source,
                           NULL};
    return helper_run_with(REWRITER, input);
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

static bool probe_device(struct checked_program *checked, const char *options, const char *source) {
    struct object *context = checked->program->context;
    char *answers = arena_allocate(PROBE_CAPACITY + 1);
    cl_program program = build_for(checked, source, options);
    char *last_break = program && run_probe(context, checked->device, program, answers) ? strrchr(answers, '\n') : NULL;
    own_release_program(context, program);
    if (last_break)
        add_answers(checked->device, answers, last_break + 1 - answers);
    arena_free(answers);
    return last_break;
}

static struct rows take_rows(char **rest, char letter) {
    struct rows rows = {0};
    for (const char *line = *rest; line && *line == letter; line = next_line(line))
        rows.count++;
    rows.rows = arena_allocate(rows.count * sizeof *rows.rows);
    for (struct row *row = rows.rows; row < rows.rows + rows.count; row++) {
        char *fields = strsep(rest, "\n");
        strsep(&fields, "\t");
        // A line of source, which comes last, has tabs of its own.
        for (size_t i = 0; i < MOST_FIELDS; i++)
            row->fields[i] = fields ? strsep(&fields, letter == 'L' && i == 2 ? "" : "\t") : "";
    }
    return rows;
}

static void take_rewritten(struct checked_program *checked, char *rest) {
    checked->report_size = strtoul(strsep(&rest, "\n"), NULL, 10);
    struct rows kernels = take_rows(&rest, 'K');
    checked->lines = take_rows(&rest, 'L');
    checked->barriers = take_rows(&rest, 'B');
    checked->objects = take_rows(&rest, 'O');
    checked->source = rest;
    checked->kernels = arena_allocate((checked->kernel_count = kernels.count) * sizeof *checked->kernels);
    for (size_t i = 0; i < kernels.count; i++) {
        const char **fields = kernels.rows[i].fields;
        checked->kernels[i] = (struct checked_kernel){
            .name = fields[0], .parameters = fields[1], .reason = *fields[2] ? fields[2] : NULL};
    }
    arena_free(kernels.rows);
}

// Returns the rest of the reply if that asks for a probe, whose options are then in `checked`.
static const char *take_reply(struct checked_program *checked, char *reply) {
    arena_free(checked->reply);
    char *rest = checked->reply = reply;
    if (reply && starts_with(reply, "checked\n"))
        checked->recipe = arena_copy_string(reply);
    const char *verdict = strsep(&rest, "\n"), *second_line = strsep(&rest, "\n");
    checked->reason = second_line               ? second_line
                      : helper_exists(REWRITER) ? REWRITER " failed or ran out of time; it needs libclang"
                                                : REWRITER
                          " is not installed beside clsan; it is built where libclang-dev and clang are";
    if (!verdict || !rest || strcmp(verdict, "declined") == 0)
        return NULL;
    checked->options = second_line;
    if (!checked->recipe)
        return rest;
    checked->reason = NULL;
    take_rewritten(checked, rest);
    return NULL;
}

void rewrite_program(struct checked_program *checked) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const char *probe = take_reply(checked, ask_rewriter(checked));
        if (!probe)
            return;
        checked->reason = "the device was too busy, or unable, to tell its predefined macros";
        if (!probe_device(checked, checked->options, probe))
            return;
    }
}

void recall_rewritten(struct checked_program *checked, const char *binary_key) {
    take_reply(checked, helper_run_with(REWRITER, (const char *[]){"recall", process.cache_folder, binary_key, NULL}));
}

void keep_rewritten(const struct checked_program *checked, const char *binary_key) {
    char *recipe = arena_copy_string(checked->recipe);
    arena_free(helper_run_with(REWRITER, (const char *[]){"keep", process.cache_folder, binary_key, recipe, NULL}));
    arena_free(recipe);
}
