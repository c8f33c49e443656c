// Sources, and the builds, compiles and links that fail.
#include "checks/subjects.h"

#include "base/arena.h"
#include "checks/build_hints.h"
#include "checks/build_log.h"
#include "model/devices.h"
#include "model/facts.h"
#include "model/programs.h"

#define LOG_LIMIT (192 * KIB)

void check_source(struct call *call) {
    if (!call->created || !call->created->program.is_empty)
        return;
    struct finding *finding =
        call_finding(call, RULE_EMPTY_SOURCE, "clCreateProgramWithSource was given an empty source");
    finding_note(finding, "help",
                 "if it comes from a file, check that the file was opened and read; a relative path depends on the "
                 "working directory");
    pass_on(finding, call);
}

// A compile can fail for some devices only, and a link leaves those out.
static bool has_no_object_code(const struct call *call, const struct object *input) {
    const __auto_type args = &call->args.clLinkProgram;
    if (!input->program.build_failed)
        return false;
    size_t count = args->devices ? args->num_devices : input->context ? input->context->held_count : 0;
    for (size_t i = 0; i < count; i++) {
        const struct object *device = args->devices ? object_find(args->devices[i]) : input->context->held[i];
        if (device && program_build_status(input, device) == CL_BUILD_SUCCESS)
            return false;
    }
    return true;
}

// PoCL aborts on an input that has no object code.
void check_link_inputs(struct call *call) {
    const __auto_type args = &call->args.clLinkProgram;
    for (size_t i = 0;
         call->function == FN_clLinkProgram && args->inputs && i < args->num_inputs && call_goes_to_driver(call); i++) {
        const struct object *input = object_find(args->inputs[i]);
        if (input && has_no_object_code(call, input))
            refuse(NULL, call, CL_INVALID_OPERATION);
        else if (input && input->program.source && !input->program.was_built)
            refuse(call_finding(call, RULE_CALL_REJECTED, "clLinkProgram: inputs[%zu], %s, has not been compiled", i,
                                object_name(input).text),
                   call, CL_INVALID_OPERATION);
    }
}

static char *build_log(const struct object *program, const struct object *device) {
    return DRIVER_ASK_STRING(clGetProgramBuildInfo, object_handle(program), object_handle(device),
                             CL_PROGRAM_BUILD_LOG);
}

enum { PRAGMA_LINE, PRAGMA_FILE, PRAGMA_NAME };

static void report_missing_extension(const struct row *pragma, const char *what, const struct object *program,
                                     struct site *site) {
    const char *name = pragma->columns[PRAGMA_NAME];
    struct finding *finding =
        finding_open(RULE_MISSING_EXTENSION, site, hash_string(0, name), "%s: %s", object_name(program).text, what);
    LOCAL_TEXT(line, 1024);
    if (!*pragma->columns[PRAGMA_FILE])
        add_source_line(&line, program->program.source, row_number(pragma, PRAGMA_LINE), 0);
    finding_quote(finding, line.data);
    finding_note(finding, "help", "remove the pragma, or put it inside #ifdef %s", name);
    finding_close(finding);
}

// A missing extension is a note in the finding of a failed build, and otherwise a finding of its own.
static void check_source_facts(struct finding *failure, const struct object *program, const struct object *device,
                               struct site *site) {
    char *rows = program_rows_of(program, device), *rest = rows;
    struct rows pragmas = take_rows(&rest, 'E', PRAGMA_NAME + 1);
    for (const struct row *pragma = pragmas.rows; program->program.source && pragma < pragmas.rows + pragmas.count;
         pragma++) {
        const char *name = pragma->columns[PRAGMA_NAME], *file = pragma->columns[PRAGMA_FILE];
        if (device_has_extension(device, name, strlen(name)) || !starts_with(name, "cl_") ||
            starts_with(name, "cl_clang"))
            continue;
        LOCAL_TEXT(text, 1024);
        text_add(&text, "line %s%s%s enables %s, which %s does not have", pragma->columns[PRAGMA_LINE],
                 *file ? " of " : "", file, name, device->device.name->text);
        if (failure)
            finding_note(failure, "help", "%s", text.data);
        else
            report_missing_extension(pragma, text.data, program, site);
    }
    if (!failure && !program->program.build_failed)
        check_slips(&rest, program, site);
    arena_free(pragmas.rows);
    arena_free(rows);
}

static bool is_build_failure(cl_int status) {
    return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
           status == CL_LINK_PROGRAM_FAILURE;
}

struct failure {
    struct finding *finding;
    bool is_repeat;
};

static void add_device_log(struct failure *failure, enum function function, const struct object *program,
                           const struct object *device, struct site *site) {
    const char *source = program->program.source, *options = program->program.options;
    char *log = build_log(program, device);
    struct text annotated = text_over(arena_allocate(LOG_LIMIT), LOG_LIMIT);
    LOCAL_TEXT(first_error, 256);
    annotate_build_log(log, source, &annotated, &first_error);
    bool is_first = !failure->finding && !failure->is_repeat;
    if (is_first) {
        failure->finding = finding_open(RULE_BUILD_FAILED, site, hash_string(0, first_error.data),
                                        "%s failed for %s%s%s", function_rows[function].name, object_name(program).text,
                                        first_error.length ? ": " : "", first_error.data);
        failure->is_repeat = !failure->finding;
        finding_note_object(failure->finding, program);
        finding_note(failure->finding, "options", "%s", options && *options ? options : "(none)");
    }
    finding_note(failure->finding, "log", "for %s%s", device->device.name->text, annotated.length ? "" : ", is empty");
    finding_quote(failure->finding, annotated.data);
    if (failure->finding && source) {
        if (is_first)
            add_build_hints(failure->finding, source, log);
        check_source_facts(failure->finding, program, device, site);
    }
    arena_free(annotated.data);
    arena_free(log);
}

void check_finished_build(enum function function, struct object *program, struct site *site, cl_int status) {
    if (program->destroyed || program->program.build_is_checked || !program->context ||
        (status != CL_SUCCESS && !is_build_failure(status)))
        return;
    program->program.build_is_checked = true;
    const struct object *context = program->context;
    struct failure failure = {.is_repeat = program->program.is_empty};
    for (size_t i = 0; i < context->held_count; i++) {
        cl_build_status outcome = program_build_status(program, context->held[i]);
        if (outcome == CL_BUILD_ERROR || (is_build_failure(status) && context->held_count == 1)) {
            program->program.build_failed = true;
            add_device_log(&failure, function, program, context->held[i], site);
        } else if (outcome == CL_BUILD_SUCCESS) {
            check_source_facts(NULL, program, context->held[i], site);
        }
    }
    finding_close(failure.finding);
}
