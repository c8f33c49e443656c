// Which calls concern the twins.
#include "base/options.h"
#include "driver/driver.h"
#include "exact/internal.h"
#include "objects/answer.h"

static void before_release(const struct call *call) {
    const struct object *released = call->objects[0], *context = call_ended_context(call);
    const struct object *program = released->kind == OBJECT_KERNEL ? released->parent : released;
    if (program->kind == OBJECT_PROGRAM && program->destroyed)
        twins_drop(program);
    if (context) {
        reports_drop_context(context);
        twins_drop_context(context);
    }
}

void exact_before(struct call *call) {
    if (options.kernels != KERNELS_EXACT || call->refused || !call->objects[0])
        return;
    if (call->command && call->kernel)
        launch_twin(call);
    else if (call->row->kind == FUNCTION_RELEASE)
        before_release(call);
    else if (call_asks_for_context_references(call))
        twins_release_reports(call->objects[0]);
    // A callback may launch a kernel before the build has returned.
    else if (call->function == FN_clBuildProgram && call->args.clBuildProgram.callback)
        twins_build(call);
}

void exact_after(struct call *call) {
    struct object *first = call->objects[0];
    if (call->substitution)
        launch_concluded(call);
    if (options.kernels != KERNELS_EXACT || call->refused || !first || call->status != CL_SUCCESS)
        return;
    if (call->function == FN_clBuildProgram && !call->args.clBuildProgram.callback)
        twins_build(call);
}
