// The conversation with the rewriter.
#include "base/helper.h"
#include "base/process.h"
#include "driver/driver.h"
#include "tools/instrument/internal.h"

#include <stdlib.h>

// Each round can bring in headers with conditionals of their own.
enum { MOST_ROUNDS = 16 };

static char *ask_rewriter(const struct twin *twin) {
    const struct program *program = &twin->program->program;
    const char *answers = twin->device->device.probe_answers;
    const char *input[] = {process.cache_folder, program->options ? program->options : "", answers ? answers : "",
                           program->source, NULL};
    return helper_run_with(REWRITER, input);
}

static bool run_probe(struct object *context, const struct object *device, cl_program program, char *answers) {
    cl_command_queue queue = DRIVER(clCreateCommandQueue, object_handle(context), object_handle(device), 0, NULL);
    cl_kernel kernel = DRIVER(clCreateKernel, program, PROBE_KERNEL, NULL);
    cl_mem buffer = own_zeroed_buffer(context, PROBE_CAPACITY);
    size_t one = 1;
    bool ran =
        queue && kernel && buffer && succeeded(DRIVER(clSetKernelArg, kernel, 0, sizeof(cl_mem), &buffer)) &&
        succeeded(DRIVER(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL)) &&
        succeeded(DRIVER(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, PROBE_CAPACITY, answers, 0, NULL, NULL));
    release_own_buffer(context, buffer);
    if (kernel)
        DRIVER(clReleaseKernel, kernel);
    if (queue)
        DRIVER(clReleaseCommandQueue, queue);
    return ran;
}

static bool probe_device(struct twin *twin, const char *options, const char *source) {
    struct object *context = twin->program->context;
    char *answers = arena_allocate(PROBE_CAPACITY + 1), **known = &twin->device->device.probe_answers;
    cl_program program = own_program(twin, source, options);
    char *last_break = program && run_probe(context, twin->device, program, answers) ? strrchr(answers, '\n') : NULL;
    release_own_program(context, program);
    if (last_break) {
        size_t old_size = *known ? strlen(*known) : 0, size = last_break + 1 - answers;
        *known = arena_grow(*known, old_size, old_size + size + 1);
        memcpy(*known + old_size, answers, size);
    }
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

static void take_twin(struct twin *twin, char *rest) {
    twin->report_size = strtoul(strsep(&rest, "\n"), NULL, 10);
    struct rows kernels = take_rows(&rest, 'K');
    twin->lines = take_rows(&rest, 'L');
    twin->objects = take_rows(&rest, 'O');
    twin->source = rest;
    twin->kernels = arena_allocate((twin->kernel_count = kernels.count) * sizeof *twin->kernels);
    for (size_t i = 0; i < kernels.count; i++) {
        const char **fields = kernels.rows[i].fields;
        twin->kernels[i] =
            (struct twin_kernel){.name = fields[0], .parameters = fields[1], .reason = *fields[2] ? fields[2] : NULL};
    }
    arena_free(kernels.rows);
}

void rewrite_program(struct twin *twin) {
    twin->reason = REWRITER " is not installed beside clsan; it is built where libclang-dev and clang are";
    if (!helper_exists(REWRITER))
        return;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        arena_free(twin->reply);
        char *rest = twin->reply = ask_rewriter(twin);
        const char *verdict = strsep(&rest, "\n"), *second_line = strsep(&rest, "\n");
        twin->reason = second_line ? second_line : REWRITER " failed or ran out of time; it needs libclang";
        if (!rest || strcmp(verdict, "declined") == 0)
            return;
        if (strcmp(verdict, "twin") == 0) {
            twin->reason = NULL;
            twin->options = second_line;
            return take_twin(twin, rest);
        }
        twin->reason = "the device's predefined macros could not be found out";
        if (!probe_device(twin, second_line, rest))
            return;
    }
}
