// Which calls concern the checked programs.
#include "base/options.h"
#include "call/answer.h"
#include "tools/instrument/internal.h"

static void before_release(const struct call *call) {
    const struct object *released = call->objects[0], *context = call_ended_context(call, call->row);
    const struct object *program = released->kind == OBJECT_KERNEL ? released->parent : released;
    if (program->kind == OBJECT_PROGRAM && program->destroyed)
        checked_programs_drop(program);
    if (context) {
        reports_leave_context(context);
        checked_programs_drop_context(context);
    }
}

STAGE void *instrument_prepare(struct call *call, const struct function_row *row) {
    if (LIKELY(options.kernels != KERNELS_EXACT) || !call->objects[0])
        return NULL;
    if (call_command(call, row) && call->kernel)
        return substitute_checked_kernel(call);
    if (row->function == FN_clBuildProgram) {
        // A callback may launch a kernel before the build has returned.
        if (call->args.clBuildProgram.callback)
            checked_programs_build(call);
        return (void *)(uintptr_t)call->objects[0]->program.builds;
    }
    if (row->kind == FUNCTION_RELEASE)
        before_release(call);
    else if (call_asks_for_context_references(call, row))
        checked_programs_release_reports(call->objects[0]);
    return NULL;
}

STAGE void instrument_commit(struct call *call, const struct function_row *row, void *state) {
    if (LIKELY(options.kernels != KERNELS_EXACT) || !call->objects[0])
        return;
    if (call_command(call, row) && call->kernel) {
        substitution_commit(call, state);
    } else if (row->function == FN_clBuildProgram) {
        if (!call->args.clBuildProgram.callback)
            checked_programs_build(call);
        checked_programs_drop_builds(call, 0, (uintptr_t)state - 1);
    } else if (row->function == FN_clCreateProgramWithBinary) {
        binaries_loaded(call);
    } else if (row->function == FN_clGetProgramInfo) {
        binaries_saved(call);
    }
}

void instrument_rollback(struct call *call, void *state) {
    if (call->command)
        substitution_rollback(state);
    else
        checked_programs_drop_builds(call, call_began_build(call) ? 0 : (uintptr_t)state, (uintptr_t)state);
}

STAGE void instrument_settled(enum moment moment, struct command *retired) {
    (void)retired;
    if (UNLIKELY(options.kernels == KERNELS_EXACT) && (moment == MOMENT_LULL || moment == MOMENT_EXIT))
        reports_read_due();
}

void instrument_after_fork(void) {
    reports_after_fork();
}
