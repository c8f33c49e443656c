#include "entry/intercept.h"

#include "base/clock.h"
#include "base/options.h"
#include "base/output.h"
#include "base/peek.h"
#include "base/stacks.h"
#include "checks/checks.h"
#include "describe/encoding.h"
#include "entry/callbacks.h"
#include "entry/extensions.h"
#include "entry/lifecycle.h"
#include "entry/retirement.h"
#include "finding/finding.h"
#include "model/transfer.h"
#include "model/update.h"
#include "record/records.h"
#include "tools/inject/inject.h"
#include "tools/tools.h"

#include <errno.h>
#include <stdatomic.h>

// A call on its way along the path.
struct passage {
    const struct function_row *row;
    enum route route;
    const uint64_t *words;
    const void *caller;
    void *address;
    int program_errno;
    struct call *call;
    struct tool_states tools;
    uint64_t result;
};

static STAGE bool is_traced_from_entry(const struct call *call, const struct function_row *row) {
    switch (row->kind) {
    case FUNCTION_OTHER:
    case FUNCTION_QUERY:
    case FUNCTION_RETAIN:
        return options.calls == CALLS_ALL;
    case FUNCTION_RELEASE:
        return options.calls == CALLS_ALL || call_is_last_release(call, row);
    default:
        return true;
    }
}

static STAGE void record_entry(struct call *call, const struct function_row *row) {
    const struct encoder *arguments = call_arguments(call, row);
    object_record(call->queue);
    object_record(call->kernel);
    call->start_ns = now_ns();
    call->id = record_call(&(struct call_record){row->function, this_thread->id, call->site, call->start_ns,
                                                 call->transfer.bytes, arguments});
}

// For a call that is traced only because it has failed.
static COLD void record_late_entry(struct call *call) {
    call_site(call);
    record_entry(call, call->row);
    call->end_ns = call->start_ns;
}

static STAGE void record_exit(struct call *call, const struct function_row *row) {
    uint8_t storage[4 * KIB];
    struct encoder results = encoder_over(storage, sizeof storage);
    encode_results(&results, call, row);
    record_return(call->id, call->end_ns - call->start_ns, call->status, &results);
}

static COLD const void *platform_of(const struct call *call) {
    for (int i = 0; i < call->row->parameter_count; i++) {
        const struct object *object = call->objects[i];
        const void *first;
        if (call->row->parameters[i].role == ROLE_HANDLES && peek(&first, call_array(call, i), sizeof first))
            object = object_find(first);
        if (object && object->platform)
            return object_handle(object->platform);
    }
    return NULL;
}

static STAGE void forward(struct passage *passage, const struct function_row *row) {
    struct call *call = passage->call;
    call->forwarding = true;
    errno = passage->program_errno;
    call->result = driver_forward(row->function, call->address, &call->forwarded);
    passage->program_errno = errno;
    call->forwarding = false;
    if (row->returns_status)
        call->status = (cl_int)call->result;
    else if (row->roles.status_out)
        call->status = *(const cl_int *)call->forwarded.words[row->roles.status_out];
    else if (row->kind == FUNCTION_CREATE && !call->result)
        call->status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static COLD void answer_in_drivers_place(struct call *call) {
    call->result = call->row->returns_status ? (uint64_t)call->status : 0;
    cl_int *status = call->row->roles.status_out ? (cl_int *)call_array(call, call->row->roles.status_out) : NULL;
    if (status)
        *status = call->status;
}

// Each description relies on the checks before it.
static STAGE bool describe_and_check(struct call *call, const struct function_row *row) {
    if (!parameters_pass(call, row))
        return false;
    if (row->kind == FUNCTION_CREATE || (row->kind == FUNCTION_ENQUEUE && !call->kernel))
        transfer_describe(call, row);
    if (!request_passes(call, row))
        return false;
    if (row->kind != FUNCTION_ENQUEUE)
        return true;
    call->command = command_describe(call, row, call_arguments(call, row));
    return command_passes(call);
}

static STAGE void before_driver(struct passage *passage, const struct function_row *row) {
    if (UNLIKELY(!this_thread || this_thread->current))
        lifecycle_ready_thread(passage->words);
    struct call *call = passage->call = call_begin(row, passage->words, passage->caller);
    call_resolve_handles(call, row);
    call->address = passage->route == ROUTE_EXTENSION ? driver_extension_address(platform_of(call), row->function)
                                                      : passage->address;
    bool traced = is_traced_from_entry(call, row);
    if (traced)
        call_site(call);
    if (describe_and_check(call, row) && !passage->address)
        check_missing_function(call);
    if (UNLIKELY(options.inject.function))
        inject_consider(call);
    // In the trace, a finding comes ahead of its call.
    if (UNLIKELY(call->reported))
        findings_issue();
    if (traced)
        record_entry(call, row);
    if (LIKELY(call_goes_to_driver(call))) {
        model_before(call, row);
        tools_prepare(&passage->tools, call, row);
    }
    if (LIKELY(call_goes_to_driver(call)))
        callbacks_before(call, row);
    else
        answer_in_drivers_place(call);
}

static inline bool deserves_retry(const struct call *call) {
    return UNLIKELY(call->status != CL_SUCCESS) && call->altered;
}

static COLD void prepare_retry(void *data) {
    struct passage *passage = data;
    struct call *call = passage->call;
    tools_withdraw_alterations(&passage->tools, call);
    call->was_retried = true;
    call->status = CL_SUCCESS;
    arena_free(call->driver_message);
    call->driver_message = NULL;
}

static STAGE void after_driver(struct passage *passage, const struct function_row *row) {
    struct call *call = passage->call;
    bool was_prepared = call->outcome == CALL_FORWARDED || call->outcome == CALL_ANSWERED;
    if (call->id)
        call->end_ns = now_ns();
    callbacks_after(call, row);
    // A failed wait is explained by the commands that were pending, so that comes before the model forgets them.
    bool is_failed_wait = row->kind == FUNCTION_WAIT && call->status != CL_SUCCESS;
    if (is_failed_wait)
        check_after(call, row);
    // Once the model has a command, any thread may retire it.
    if (was_prepared && row->kind == FUNCTION_ENQUEUE) {
        tools_conclude(&passage->tools, call, row);
        check_accepted_command(call);
    }
    model_after(call, row);
    if (was_prepared && row->kind != FUNCTION_ENQUEUE)
        tools_conclude(&passage->tools, call, row);
    extensions_after(call, row);
    if (!call->id && call->status != CL_SUCCESS)
        record_late_entry(call);
    if (call->id)
        record_exit(call, row);
    if (!is_failed_wait)
        check_after(call, row);
    retire_and_give_lull();
    passage->result = call->result;
    call_unpin_objects(call, row);
    call_end(call);
}

static void before_driver_for_any_row(void *passage) {
    before_driver(passage, ((struct passage *)passage)->row);
}

static void after_driver_for_any_row(void *passage) {
    after_driver(passage, ((struct passage *)passage)->row);
}

// A call that clsan is forwarding comes back through another route, or from a driver whose own
// functions have the API's names and were bound to clsan's. Returns where it should go, or NULL if it is new.
static void *target_if_reentered(enum function function, void *address, const void *caller) {
    if (LIKELY(!whereabouts.forwarding))
        return NULL;
    if (whereabouts.forwarded == function && whereabouts.address != address)
        return address;
    return driver_own_function(function_rows[function].name, caller);
}

static COLD uint64_t pass_through(enum function function, void *address, const uint64_t *words) {
    union arguments arguments;
    memcpy(arguments.words, words, function_rows[function].parameter_count * sizeof *words);
    return driver_forward(function, address, &arguments);
}

static COLD void *stand_aside(void *address) {
    static atomic_bool has_said;
    if (!atomic_exchange(&has_said, true))
        output_notice("the process is out of address space, so calls are no longer checked or traced");
    blind_spots = BLIND_TO_EVERYTHING;
    return address;
}

// With `spares_stack`, only the driver runs on the program's stack, as it would without clsan.
static STAGE uint64_t take_path(const struct function_row *row, enum route route, const uint64_t *words,
                                const void *caller, bool spares_stack) {
    struct passage passage;
    passage.program_errno = errno;
    passage.address = driver_address(route, row->function, caller);
    void *bypass = target_if_reentered(row->function, passage.address, caller);
    if (!bypass && arena_is_running_out)
        bypass = stand_aside(passage.address);
    if (UNLIKELY(bypass))
        return pass_through(row->function, bypass, words);
    lifecycle_enter(route);
    passage.row = row;
    passage.route = route;
    passage.words = words;
    passage.caller = caller;

    lock();
    if (spares_stack)
        with_ample_stack(before_driver_for_any_row, &passage);
    else
        before_driver(&passage, row);
    if (LIKELY(call_goes_to_driver(passage.call))) {
        forward(&passage, row);
        if (deserves_retry(passage.call)) {
            with_ample_stack(prepare_retry, &passage);
            forward(&passage, passage.row);
        }
    }
    if (spares_stack)
        with_ample_stack(after_driver_for_any_row, &passage);
    else
        after_driver(&passage, row);
    unlock();

    if (row->kind == FUNCTION_ENQUEUE)
        lifecycle_note_command();
    errno = passage.program_errno;
    return passage.result;
}

// The calls that programs make in their loops. Each has its own copy of the path, and the rest share one.
// clang-format off
#define FREQUENT_FUNCTIONS(X) \
    X(clCreateBuffer) X(clReleaseMemObject) X(clSetKernelArg) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) \
    X(clEnqueueWriteBuffer) X(clFinish) X(clWaitForEvents) X(clReleaseEvent) X(clGetEventProfilingInfo) \
    X(clGetMemObjectInfo) X(clGetDeviceInfo) X(clCreateKernel) X(clReleaseKernel)
// clang-format on

#define OWN_PATH(name) \
    static OUT_OF_LINE uint64_t path_of_##name(enum route route, const uint64_t *words, const void *caller) { \
        return take_path(&function_rows[FN_##name], route, words, caller, false); \
    }
FREQUENT_FUNCTIONS(OWN_PATH)

// It also serves any function on a small stack.
static OUT_OF_LINE uint64_t shared_path(enum function function, enum route route, const uint64_t *words,
                                        const void *caller) {
    return take_path(&function_rows[function], route, words, caller, true);
}

STAGE uint64_t intercept(enum function function, enum route route, const uint64_t *words, const void *caller) {
#define TAKE_OWN_PATH(name) \
    case FN_##name: \
        return path_of_##name(route, words, caller);
    switch (LIKELY(stack_is_ample()) ? function : FUNCTIONS) {
        FREQUENT_FUNCTIONS(TAKE_OWN_PATH)
    default:
        return shared_path(function, route, words, caller);
    }
}
