#include "checks/subjects.h"

#include "base/output.h"
#include "call/answer.h"
#include "model/kernels.h"

bool any_command_was_rejected;

// Runs a check, and returns whether the call is still to be passed on.
#define PASSES(check, ...) (check(call __VA_OPT__(, ) __VA_ARGS__), LIKELY(call_goes_to_driver(call)))

static STAGE bool may_have_nested_memory(const struct call *call, const struct function_row *row) {
    return row->kind != FUNCTION_RETAIN && row->kind != FUNCTION_RELEASE && row->kind != FUNCTION_FREE &&
           row->kind != FUNCTION_WAIT && !call_is_launch(call, row) && !sets_argument(row->function);
}

STAGE bool parameters_pass(struct call *call, const struct function_row *row) {
    return (!(call->given_pointers & row->roles.pointers) || PASSES(check_parameter_memory)) &&
           PASSES(check_handles, row) && (!may_have_nested_memory(call, row) || PASSES(check_nested_memory, row));
}

STAGE bool request_passes(struct call *call, const struct function_row *row) {
    switch (row->kind) {
    case FUNCTION_CREATE:
        return PASSES(check_transfer, row);
    case FUNCTION_BUILD:
        return PASSES(check_link_inputs);
    case FUNCTION_FREE:
        return PASSES(check_shared_free);
    case FUNCTION_WAIT:
        return PASSES(check_flushes) && PASSES(check_wait);
    case FUNCTION_ENQUEUE:
        return call->kernel ? PASSES(check_launch) : PASSES(check_transfer, row);
    default:
        return !sets_argument(row->function) || PASSES(check_argument);
    }
}

STAGE bool command_passes(struct call *call) {
    return PASSES(check_buffer_use) && PASSES(check_ordering) &&
           (call->kernel ? PASSES(check_launch_shape) && PASSES(check_kernel_bounds)
                         : PASSES(check_flushes) && PASSES(check_wait));
}

STAGE void check_accepted_command(struct call *call) {
    if (call->command && call->status == CL_SUCCESS)
        check_reads_are_written(call);
}

static STAGE void check_answer(struct call *call, const struct function_row *row) {
    struct query query = call_query(call);
    if (row->function == FN_clGetEventInfo && query.name == CL_EVENT_COMMAND_EXECUTION_STATUS)
        return check_poll(call);
    size_t size = query.size ? *query.size : call->outputs.size;
    if (UNLIKELY(size == sizeof(cl_uint) && query.capacity == sizeof(cl_ulong)) && query.value)
        check_answer_width(call, size);
}

COLD void check_missing_function(struct call *call) {
    static bool told[FUNCTIONS];
    if (!told[call->function])
        output_notice("no OpenCL library in this process has %s", call->row->name);
    told[call->function] = true;
    refuse(NULL, call, call->function == FN_clGetPlatformIDs ? CL_PLATFORM_NOT_FOUND_KHR : CL_INVALID_OPERATION);
}

STAGE void check_after(struct call *call, const struct function_row *row) {
    struct object *program = row->function == FN_clLinkProgram ? call->created : call->objects[0];
    bool has_callback = call->closure;
    if (row->kind == FUNCTION_BUILD && call_goes_to_driver(call) && (call->status != CL_SUCCESS || !has_callback) &&
        program)
        check_finished_build(row->function, program, call->site, call->status);
    if (row->function == FN_clCreateProgramWithSource && call_goes_to_driver(call))
        check_source(call);
    if (UNLIKELY(call->status != CL_SUCCESS)) {
        check_rejection(call);
        note_failed_outputs(call);
        any_command_was_rejected |= row->kind == FUNCTION_ENQUEUE;
    } else if (UNLIKELY(call->driver_message)) {
        check_message_during_call(call);
    } else if (row->function == FN_clEnqueueReadBuffer) {
        check_download(call);
    } else if (asks_for_info(row)) {
        check_answer(call, row);
    }
}

void check_at_exit(bool after_destructors) {
    if (after_destructors) {
        check_unawaited_reads();
        check_commands_in_flight();
        check_leaks();
    }
}
