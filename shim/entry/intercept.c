#include "entry/intercept.h"

#include "base/arena.h"
#include "base/call_clock.h"
#include "base/linker.h"
#include "base/lock.h"
#include "base/options.h"
#include "base/output.h"
#include "base/peek.h"
#include "checks/checks.h"
#include "describe/encoding.h"
#include "device/side_queue.h"
#include "entry/callbacks.h"
#include "entry/extensions.h"
#include "entry/lifecycle.h"
#include "model/programs.h"
#include "model/update.h"
#include "record/records.h"
#include "tools/guard/guard.h"
#include "tools/instrument/exact.h"
#include "tools/timing/profiling.h"
#include "tools/timing/timing.h"

#include <errno.h>
#include <stdatomic.h>

static OUT_OF_LINE void retire_and_check(void) {
    while (settled_commands.first) {
        struct command *retired[256];
        size_t count = 0;
        for (struct command *command;
             count < COUNT_OF(retired) && (command = (struct command *)settled_commands.first);) {
            check_settled_command(command);
            command_retire(retired[count++] = command);
        }
        timing_collect(retired, count);
    }
    timing_collect_postponed();
    exact_check_settled();
    guard_check_settled(false);
}

STAGE void retire_settled_commands(void) {
    if (UNLIKELY(settled_commands.first || timing_has_postponed()))
        retire_and_check();
}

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
    call->start_ns = call_clock_ns();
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

// Returns the errno that the program would have seen.
static STAGE int forward(struct call *call, const struct function_row *row, int program_errno) {
    call->forwarding = true;
    errno = program_errno;
    call->result = driver_forward(row->function, call->address, &call->forwarded);
    program_errno = errno;
    call->forwarding = false;
    if (row->returns_status)
        call->status = (cl_int)call->result;
    else if (row->roles.status_out)
        call->status = *(const cl_int *)call->forwarded.words[row->roles.status_out];
    else if (row->kind == FUNCTION_CREATE && !call->result)
        call->status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return program_errno;
}

static COLD void answer_in_drivers_place(struct call *call) {
    call->result = call->row->returns_status ? (uint64_t)call->status : 0;
    cl_int *status = call->row->roles.status_out ? (cl_int *)call_array(call, call->row->roles.status_out) : NULL;
    if (status)
        *status = call->status;
}

static STAGE void prepare(struct call *call, const struct function_row *row) {
    guard_before_model(call, row);
    model_before(call, row);
    timing_before(call, row);
    guard_before(call, row);
    exact_before(call, row);
    side_queue_before(call, row);
    profiling_before(call, row);
    callbacks_before(call, row);
}

// The driver has rejected the call. If clsan had changed it, the program's own request is tried.
static COLD int retry_unchanged(struct call *call, int program_errno) {
    if (program_retry_build(call) || guard_retry_plain(call) || exact_retry_plain(call))
        return forward(call, call->row, program_errno);
    return program_errno;
}

static STAGE void conclude(struct call *call, const struct function_row *row) {
    if (call->id)
        call->end_ns = call_clock_ns();
    if (call_command(call, row) && call->status == CL_SUCCESS)
        timing_keep_event(call, row);
    callbacks_after(call, row);
    // A failed wait is explained by the commands that were pending, so that comes before the model forgets them.
    bool is_failed_wait = row->kind == FUNCTION_WAIT && call->status != CL_SUCCESS;
    if (is_failed_wait)
        check_after(call, row);
    model_after(call, row);
    profiling_after(call, row);
    timing_after(call, row);
    exact_after(call, row);
    guard_after(call, row);
    side_queue_after(call, row);
    extensions_after(call, row);
    if (!call->id && call->status != CL_SUCCESS)
        record_late_entry(call);
    if (call->id)
        record_exit(call, row);
    if (!is_failed_wait)
        check_after(call, row);
    retire_settled_commands();
}

// A call that clsan is forwarding comes back through another route, or from a driver whose own
// functions have the API's names and were bound to clsan's. Returns where it should go, or NULL if it is new.
static void *echo_target(enum function function, void *address, const void *caller) {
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

static STAGE uint64_t take_path(const struct function_row *row, enum route route, const uint64_t *words,
                                const void *caller) {
    enum function function = row->function;
    int program_errno = errno;
    void *address = driver_address(route, function, caller), *echo = echo_target(function, address, caller);
    if (!echo && arena_is_running_out)
        echo = stand_aside(address);
    if (UNLIKELY(echo))
        return pass_through(function, echo, words);
    lifecycle_enter(route);

    lock();
    struct call *call = call_begin(row, words, caller, __builtin_frame_address(0));
    call->address = route == ROUTE_EXTENSION ? driver_extension_address(platform_of(call), function) : address;
    bool traced = is_traced_from_entry(call, row);
    if (traced)
        call_site(call);
    check_before(call, row);
    if (!address && call_goes_to_driver(call))
        check_missing_function(call);
    if (traced)
        record_entry(call, row);
    if (LIKELY(call_goes_to_driver(call)))
        prepare(call, row);
    if (UNLIKELY(!call_goes_to_driver(call)))
        answer_in_drivers_place(call);
    else
        program_errno = forward(call, row, program_errno);
    if (UNLIKELY(call->status != CL_SUCCESS) && call_goes_to_driver(call))
        program_errno = retry_unchanged(call, program_errno);
    conclude(call, row);
    uint64_t result = call->result;
    bool enqueued = call_command(call, row);
    call_end(call, row);
    unlock();

    if (enqueued)
        lifecycle_note_command();
    errno = program_errno;
    return result;
}

// The calls that programs make in their loops. Each has its own copy of the path, and the rest share one.
// clang-format off
#define FREQUENT_FUNCTIONS(X) \
    X(clCreateBuffer) X(clReleaseMemObject) X(clSetKernelArg) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) \
    X(clEnqueueWriteBuffer) X(clFinish) X(clWaitForEvents) X(clReleaseEvent) X(clGetEventProfilingInfo) \
    X(clGetMemObjectInfo) X(clGetDeviceInfo)
// clang-format on

#define OWN_PATH(name) \
    static OUT_OF_LINE uint64_t path_of_##name(enum route route, const uint64_t *words, const void *caller) { \
        return take_path(&function_rows[FN_##name], route, words, caller); \
    }
FREQUENT_FUNCTIONS(OWN_PATH)

static OUT_OF_LINE uint64_t shared_path(enum function function, enum route route, const uint64_t *words,
                                        const void *caller) {
    return take_path(&function_rows[function], route, words, caller);
}

STAGE uint64_t intercept(enum function function, enum route route, const uint64_t *words, const void *caller) {
#define TAKE_OWN_PATH(name) \
    case FN_##name: \
        return path_of_##name(route, words, caller);
    switch (function) {
        FREQUENT_FUNCTIONS(TAKE_OWN_PATH)
    default:
        return shared_path(function, route, words, caller);
    }
}
