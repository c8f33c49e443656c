// Which calls concern the checked programs.
#include "call/answer.h"
#include "tools/instrument/shadows.h"

static void before_release(const struct call *call) {
    struct object *released = call->objects[0];
    const struct object *context = call_ended_context(call, call->row);
    const struct object *program = released->kind == OBJECT_KERNEL ? released->parent : released;
    struct object *shadowed = object_is_memory(released) ? released->memory.root : released;
    if (program->kind == OBJECT_PROGRAM && program->destroyed)
        checked_programs_drop(program);
    if (shadowed->destroyed)
        shadows_leave(shadowed);
    if (context) {
        reports_leave_context(context);
        checked_programs_drop_context(context);
        shadows_leave_context(context);
    }
}

static OUT_OF_LINE void *prepare(struct call *call) {
    const struct function_row *row = call->row;
    if (call->command && call->kernel)
        return substitute_checked_kernel(call);
    if (call->command && options.kernels == KERNELS_FULL)
        mirror_transfer(call);
    else if (row->kind == FUNCTION_RELEASE)
        before_release(call);
    else if (call->freed)
        shadows_leave(call->freed);
    else if (creates_buffer(row->function) || row->function == FN_clSVMAlloc)
        shadows_make_room(call->objects[0], CALL_WORD(call, "size"));
    else if (call_asks_for_context_references(call, row))
        checked_programs_release_reports(call->objects[0]);
    return NULL;
}

STAGE void *instrument_prepare(struct call *call, const struct function_row *row) {
    (void)row;
    return UNLIKELY(options_check_inside_kernels()) && call->objects[0] ? prepare(call) : NULL;
}

static OUT_OF_LINE void commit(struct call *call, void *state) {
    const struct function_row *row = call->row;
    if (call->command && call->kernel)
        substitution_commit(call, state);
    else if (row->kind == FUNCTION_BUILD)
        checked_programs_make(call, row->function == FN_clLinkProgram ? call->created : call->objects[0]);
    else if (row->function == FN_clSetKernelExecInfo)
        setting_made(call);
    else if (row->function == FN_clCloneKernel && call->created)
        settings_cloned(call->objects[0], call->created);
    else if (options.kernels == KERNELS_FULL && call->created && object_is_memory(call->created))
        shadow_created(call, row);
}

STAGE void instrument_commit(struct call *call, const struct function_row *row, void *state) {
    (void)row;
    if (UNLIKELY(options_check_inside_kernels()) && call->objects[0])
        commit(call, state);
}

void instrument_rollback(struct call *call, void *state) {
    (void)call;
    substitution_rollback(state);
}

STAGE void instrument_settled(enum moment moment, struct command *retired) {
    (void)retired;
    if (UNLIKELY(options_check_inside_kernels()) && (moment == MOMENT_LULL || moment == MOMENT_EXIT))
        reports_read_due();
}

void instrument_after_fork(void) {
    reports_after_fork();
    checked_programs_after_fork();
    shadows_after_fork();
}
