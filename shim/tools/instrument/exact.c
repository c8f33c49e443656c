// Which calls concern the twins.
#include "base/options.h"
#include "call/answer.h"
#include "driver/driver.h"
#include "tools/instrument/internal.h"

static void before_release(const struct call *call) {
    const struct object *released = call->objects[0], *context = call_ended_context(call, call->row);
    const struct object *program = released->kind == OBJECT_KERNEL ? released->parent : released;
    if (program->kind == OBJECT_PROGRAM && program->destroyed)
        twins_drop(program);
    if (context) {
        reports_drop_context(context);
        twins_drop_context(context);
    }
}

STAGE void exact_before(struct call *call, const struct function_row *row) {
    if (LIKELY(options.kernels != KERNELS_EXACT) || !call_goes_to_driver(call) || !call->objects[0])
        return;
    if (call_command(call, row) && call->kernel)
        launch_twin(call);
    else if (row->kind == FUNCTION_RELEASE)
        before_release(call);
    else if (call_asks_for_context_references(call, row))
        twins_release_reports(call->objects[0]);
    // A callback may launch a kernel before the build has returned.
    else if (row->function == FN_clBuildProgram && call->args.clBuildProgram.callback)
        twins_build(call);
}

STAGE void exact_after(struct call *call, const struct function_row *row) {
    struct object *first = call->objects[0];
    if (call_command(call, row) && call->substitution)
        launch_concluded(call);
    if (LIKELY(options.kernels != KERNELS_EXACT) || !call_goes_to_driver(call) || !first || call->status != CL_SUCCESS)
        return;
    if (row->function == FN_clBuildProgram && !call->args.clBuildProgram.callback)
        twins_build(call);
}
