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
    } else if (row->kind == FUNCTION_BUILD) {
        checked_programs_make(call, row->function == FN_clLinkProgram ? call->created : call->objects[0]);
    } else if (row->function == FN_clSetKernelExecInfo) {
        setting_made(call);
    } else if (row->function == FN_clCloneKernel && call->created) {
        settings_cloned(call->objects[0], call->created);
    }
}

void instrument_rollback(struct call *call, void *state) {
    (void)call;
    substitution_rollback(state);
}

STAGE void instrument_settled(enum moment moment, struct command *retired) {
    (void)retired;
    if (UNLIKELY(options.kernels == KERNELS_EXACT) && (moment == MOMENT_LULL || moment == MOMENT_EXIT))
        reports_read_due();
}

void instrument_after_fork(void) {
    reports_after_fork();
    checked_programs_after_fork();
}
