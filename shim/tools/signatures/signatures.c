// Adds the build option that makes drivers tell their kernels' signatures, and answers as if it had not been added.
#include "call/answer.h"
#include "device/quirks.h"
#include "device/traits.h"
#include "model/kernels.h"
#include "model/programs.h"
#include "tools/tool.h"

#define INFO_OPTION "-cl-kernel-arg-info"

static bool has_option(const char *options) {
    return options && strstr(options, INFO_OPTION);
}

static char *add_option(struct call *call) {
    const struct object *program = call->objects[0];
    const char *options = call->args.clBuildProgram.options;
    bool is_harmless = quirks_of(program)->takes_info_option;
    // With it NVIDIA fails on a kernel that has no parameters, so the build must be one that can be tried again
    // unnoticed.
    bool can_be_retried =
        program->program.source && call->function == FN_clBuildProgram && !call->args.clBuildProgram.callback;
    if (has_option(options) || !(is_harmless || can_be_retried))
        return NULL;
    // It goes in front, where it cannot become the value of a dangling -D or -I.
    char *extended = arena_join(options && *options ? INFO_OPTION " " : INFO_OPTION, options ? options : "");
    if (is_harmless)
        call->forwarded.clBuildProgram.options = extended;
    else
        call_alter(call, PARAMETER_INDEX(clBuildProgram, options), (uintptr_t)extended);
    return extended;
}

// The options that the driver has, in arena memory, if clsan's is among them.
static char *extended_options(const struct object *program, const struct object *device) {
    if (!device || has_option(program->program.options))
        return NULL;
    char *options = DRIVER_ASK_STRING(clGetProgramBuildInfo, object_handle(program), object_handle(device),
                                      CL_PROGRAM_BUILD_OPTIONS);
    if (has_option(options))
        return options;
    arena_free(options);
    return NULL;
}

static void answer_with_own_options(struct call *call) {
    char *options = extended_options(call->objects[0], call->objects[PARAMETER_INDEX(clGetProgramBuildInfo, device)]);
    if (!options)
        return;
    char *added = strstr(options, INFO_OPTION), *rest = added + strlen(INFO_OPTION);
    rest += *rest == ' ';
    memmove(added, rest, strlen(rest) + 1);
    call_answer(call, options, strlen(options) + 1);
    arena_free(options);
}

static void withhold_argument_info(struct call *call) {
    const struct object *program = call->kernel->parent;
    if (call->args.clGetKernelArgInfo.arg_index >= call->kernel->kernel.signature->count)
        return;
    char *options = extended_options(program, program_first_built_device(program));
    if (options && !driver_gives_argument_info(program))
        call_answer_with_status(call, CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    arena_free(options);
}

STAGE void *signatures_prepare(struct call *call, const struct function_row *row) {
    if ((row->function == FN_clBuildProgram || row->function == FN_clCompileProgram) && call->objects[0])
        return add_option(call);
    if (row->function == FN_clGetProgramBuildInfo && call->objects[0] &&
        call_query(call).name == CL_PROGRAM_BUILD_OPTIONS)
        answer_with_own_options(call);
    else if (row->function == FN_clGetKernelArgInfo && call->kernel)
        withhold_argument_info(call);
    return NULL;
}

STAGE void signatures_commit(struct call *call, const struct function_row *row, void *options) {
    (void)call;
    if (row->kind == FUNCTION_BUILD)
        arena_free(options);
}

void signatures_rollback(struct call *call, void *options) {
    (void)call;
    arena_free(options);
}

WITHOUT_SETTLED(signatures)
WITHOUT_AFTER_FORK(signatures)
