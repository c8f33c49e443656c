#include "checks/subjects.h"

#include "base/output.h"
#include "objects/kernels.h"

bool any_command_was_rejected;

static void describe_transfer(struct call *call) {
    transfer_describe(call, &call->transfer);
}

static void describe_command(struct call *call) {
    call->command = command_describe(call);
}

// Runs a check, and returns whether the call is still to be passed on.
#define PASSES(check) (check(call), !call->refused)

static bool launch_passes(struct call *call) {
    return PASSES(check_launch) && PASSES(describe_command) && PASSES(check_buffer_use) && PASSES(check_ordering) &&
           PASSES(check_kernel_bounds);
}

static bool transfer_passes(struct call *call) {
    return PASSES(check_nested_memory) && PASSES(describe_transfer) && PASSES(check_transfer);
}

static bool command_passes(struct call *call) {
    return transfer_passes(call) && PASSES(describe_command) && PASSES(check_buffer_use) && PASSES(check_ordering) &&
           PASSES(check_wait);
}

static bool particulars_pass(struct call *call) {
    switch (call->row->kind) {
    case FUNCTION_RETAIN:
    case FUNCTION_RELEASE:
        return true;
    case FUNCTION_CREATE:
        return transfer_passes(call);
    case FUNCTION_BUILD:
        return PASSES(check_nested_memory) && PASSES(check_link_inputs);
    case FUNCTION_FREE:
        return PASSES(check_shared_free);
    case FUNCTION_WAIT:
        return PASSES(check_wait);
    case FUNCTION_ENQUEUE:
        return call->kernel ? launch_passes(call) : command_passes(call);
    default:
        return call_sets_argument(call) ? PASSES(check_argument) : PASSES(check_nested_memory);
    }
}

void check_before(struct call *call) {
    if ((!call->given_pointers || PASSES(check_parameter_memory)) && PASSES(check_handles))
        particulars_pass(call);
}

void check_missing_function(struct call *call) {
    static bool told[FUNCTIONS];
    if (!told[call->function])
        output_notice("no OpenCL library in this process has %s", call->row->name);
    told[call->function] = true;
    refuse(NULL, call, call->function == FN_clGetPlatformIDs ? CL_PLATFORM_NOT_FOUND_KHR : CL_INVALID_OPERATION);
}

void check_after(struct call *call) {
    struct object *program = call->function == FN_clLinkProgram ? call->created : call->objects[0];
    bool has_callback = call->closure;
    if (call->row->kind == FUNCTION_BUILD && !call->refused && (call->status != CL_SUCCESS || !has_callback) && program)
        check_finished_build(call->function, program, call->site, call->status);
    if (call->function == FN_clCreateProgramWithSource && !call->refused)
        check_source(call);
    if (call->status != CL_SUCCESS) {
        check_rejection(call);
        note_failed_outputs(call);
        any_command_was_rejected |= call->row->kind == FUNCTION_ENQUEUE;
    } else {
        check_message_during_call(call);
    }
}

void check_at_exit(bool after_destructors) {
    if (after_destructors) {
        check_unawaited_reads();
        check_leaks();
    }
}
