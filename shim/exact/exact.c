// Which calls concern the twins.
#include "base/options.h"
#include "driver/driver.h"
#include "exact/internal.h"
#include "objects/answer.h"
#include "objects/side_queue.h"

static void before_release(struct object *released) {
    struct object *context = released->kind == OBJECT_CONTEXT ? released : released->context;
    const struct object *program = released->kind == OBJECT_KERNEL ? released->parent : released;
    if (program->kind == OBJECT_PROGRAM && program->destroyed)
        twins_drop(program);
    if (context && context->destroyed) {
        reports_drop_context(context);
        twins_drop_context(context);
        side_queue_close(context);
    }
}

static bool asks_for_context_references(const struct call *call) {
    return call->function == FN_clGetContextInfo && call_query(call).name == CL_CONTEXT_REFERENCE_COUNT &&
           call_query(call).value;
}

void exact_before(struct call *call) {
    if (options.kernels != KERNELS_EXACT || call->refused || !call->objects[0])
        return;
    if (call->command && call->kernel)
        launch_twin(call);
    else if (call->row->kind == FUNCTION_RELEASE)
        before_release(call->objects[0]);
    else if (asks_for_context_references(call))
        twins_release_reports(call->objects[0]);
    // A callback may launch a kernel before the build has returned.
    else if (call->function == FN_clBuildProgram && call->args.clBuildProgram.callback)
        twins_build(call);
}

static cl_uint reference_count(const struct object *context) {
    cl_uint count = 0;
    DRIVER_ASK(clGetContextInfo, &count, object_handle(context), CL_CONTEXT_REFERENCE_COUNT);
    return count;
}

// Some drivers count a context's objects among its references, and some do not.
static void hide_own_objects(struct object *context, cl_uint *answer) {
    cl_uint own = context->as_context.own_objects, before = reference_count(context);
    cl_mem trial = own_zeroed_buffer(context, 1);
    if (reference_count(context) > before && *answer > own)
        *answer -= own;
    release_own_buffer(context, trial);
}

void exact_after(struct call *call) {
    struct object *first = call->objects[0];
    if (call->substitution)
        launch_concluded(call);
    if (options.kernels != KERNELS_EXACT || call->refused || !first || call->status != CL_SUCCESS)
        return;
    if (call->function == FN_clBuildProgram && !call->args.clBuildProgram.callback)
        twins_build(call);
    else if (asks_for_context_references(call))
        hide_own_objects(first, call_query(call).value);
}
