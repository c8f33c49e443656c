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

typedef void check(struct call *call);

static check *const *checks_for(const struct call *call) {
    static check *const usual[] = {check_parameter_memory, check_handles, check_nested_memory, NULL};
    static check *const setting[] = {check_handles, check_argument, NULL};
    static check *const creating[] = {check_parameter_memory, check_handles,  check_nested_memory,
                                      describe_transfer,      check_transfer, NULL};
    static check *const building[] = {check_parameter_memory, check_handles, check_nested_memory, check_link_inputs,
                                      NULL};
    static check *const freeing[] = {check_handles, check_shared_free, NULL};
    static check *const waiting[] = {check_parameter_memory, check_handles, check_wait, NULL};
    static check *const launching[] = {check_parameter_memory, check_handles,  check_launch,        describe_command,
                                       check_buffer_use,       check_ordering, check_kernel_bounds, NULL};
    static check *const enqueueing[] = {
        check_parameter_memory, check_handles,    check_nested_memory, describe_transfer, check_transfer,
        describe_command,       check_buffer_use, check_ordering,      check_wait,        NULL};
    switch (call->row->kind) {
    case FUNCTION_CREATE:
        return creating;
    case FUNCTION_BUILD:
        return building;
    case FUNCTION_FREE:
        return freeing;
    case FUNCTION_WAIT:
        return waiting;
    case FUNCTION_ENQUEUE:
        return call->kernel ? launching : enqueueing;
    default:
        return call_sets_argument(call) ? setting : usual;
    }
}

void check_before(struct call *call) {
    for (check *const *next = checks_for(call); *next && !call->refused; next++)
        (*next)(call);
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
