#include "model/programs.h"

#include "base/arena.h"
#include "call/answer.h"
#include "device/probes.h"
#include "model/kernels.h"

#define ARGUMENT_INFO_OPTION "-cl-kernel-arg-info"

static char *join_sources(const struct call *call) {
    const __auto_type args = &call->args.clCreateProgramWithSource;
    size_t total = 0;
    for (cl_uint i = 0; i < args->count; i++)
        total += args->lengths && args->lengths[i] ? args->lengths[i] : strlen(args->strings[i]);
    char *source = arena_allocate(total + 1), *end = source;
    for (cl_uint i = 0; i < args->count; i++) {
        size_t limit = args->lengths && args->lengths[i] ? args->lengths[i] : SIZE_MAX / 2;
        end = mempcpy(end, args->strings[i], strnlen(args->strings[i], limit));
    }
    return source;
}

struct object *program_created(struct call *call) {
    struct object *program = object_create(OBJECT_PROGRAM, (void *)call->result, call->objects[0], NULL, call->site);
    if (call->function == FN_clCreateProgramWithSource) {
        char *source = program->program.source = join_sources(call);
        program->program.is_empty = !source[strspn(source, " \t\r\n")];
    }
    return program;
}

struct object *program_linked(cl_program handle, struct object *context, struct site *site) {
    return object_create(OBJECT_PROGRAM, handle, context, NULL, site);
}

void program_discarded(struct object *program) {
    for (struct signature *signature = program->program.signatures, *next; signature; signature = next) {
        next = signature->next;
        arena_free(signature->uses);
        arena_free(signature);
    }
    arena_free(program->program.source);
    arena_free(program->program.options);
}

void program_prepare_build(struct call *call) {
    struct object *program = call->objects[0];
    const char *options = call->args.clBuildProgram.options;
    if (call->function == FN_clLinkProgram || !program)
        return;
    // PoCL takes the option anywhere, and withholds even a binary's signatures without it. With it NVIDIA fails on a
    // kernel that has no parameters, so elsewhere it is added only to a build that can be tried again unnoticed.
    bool can_tell = is_on_pocl(program) || (program->program.source && call->function == FN_clBuildProgram &&
                                            !call->args.clBuildProgram.callback);
    // It goes in front, where it cannot become the value of a dangling -D or -I.
    if (can_tell && !(options && strstr(options, ARGUMENT_INFO_OPTION)))
        call->forwarded.clBuildProgram.options = call->scratch =
            arena_join(options && *options ? ARGUMENT_INFO_OPTION " " : ARGUMENT_INFO_OPTION, options ? options : "");
    program_note_options(program, options, call->scratch);
}

bool program_retry_build(struct call *call) {
    if (call->function != FN_clBuildProgram || !call->scratch || is_on_pocl(call->objects[0]) ||
        !call->objects[0]->program.options_are_extended)
        return false;
    call->forwarded.clBuildProgram.options = call->args.clBuildProgram.options;
    call->objects[0]->program.options_are_extended = false;
    return true;
}

void program_note_options(struct object *program, const char *options, bool extended) {
    arena_free(program->program.options);
    program->program.options = options ? arena_copy_string(options) : NULL;
    program->program.options_are_extended = extended;
    program->program.was_built = true;
    program->program.build_is_checked = program->program.build_failed = false;
    for (struct signature *signature = program->program.signatures; signature; signature = signature->next)
        signature->is_outdated = true;
}

cl_build_status program_build_status(const struct object *program, const struct object *device) {
    cl_build_status status = CL_BUILD_NONE;
    DRIVER_ASK(clGetProgramBuildInfo, &status, object_handle(program), object_handle(device), CL_PROGRAM_BUILD_STATUS);
    return status;
}

struct object *program_first_built_device(const struct object *program) {
    const struct object *context = program->context;
    for (size_t i = 0; context && i < context->held_count; i++)
        if (context->held_count == 1 || program_build_status(program, context->held[i]) == CL_BUILD_SUCCESS)
            return context->held[i];
    return NULL;
}

static void disguise_options(struct call *call, const struct object *program) {
    const struct object *device = call->objects[PARAMETER_INDEX(clGetProgramBuildInfo, device)];
    if (!device)
        return;
    char *answer = DRIVER_ASK_STRING(clGetProgramBuildInfo, object_handle(program), object_handle(device),
                                     CL_PROGRAM_BUILD_OPTIONS);
    char *added = strstr(answer, ARGUMENT_INFO_OPTION);
    if (added) {
        const char *rest = added + strlen(ARGUMENT_INFO_OPTION);
        rest += *rest == ' ';
        memmove(added, rest, strlen(rest) + 1);
        call_answer(call, answer, strlen(answer) + 1);
    }
    arena_free(answer);
}

void program_disguise_query(struct call *call) {
    const struct object *program = call->kernel ? call->kernel->parent : call->objects[0];
    if (!program || !program->program.options_are_extended || !program->platform)
        return;
    if (call->function == FN_clGetProgramBuildInfo && call_query(call).name == CL_PROGRAM_BUILD_OPTIONS)
        disguise_options(call, program);
    else if (call->function == FN_clGetKernelArgInfo && call->kernel &&
             call->args.clGetKernelArgInfo.arg_index < call->kernel->kernel.signature->count &&
             !driver_gives_argument_info(program))
        call_answer_with_status(call, CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
}
