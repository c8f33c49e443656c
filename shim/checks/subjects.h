// What each file of checks offers to checks.c, and to the others.
#pragma once

#include "checks/checks.h"
#include "checks/verdict.h"
#include "host/extent.h"

// Before a call is passed on. None runs once the call has been refused.
void check_parameter_memory(struct call *call);
void check_handles(struct call *call, const struct function_row *row);
void check_nested_memory(struct call *call, const struct function_row *row);
void check_transfer(struct call *call, const struct function_row *row);
void check_argument(struct call *call);
void check_launch(struct call *call);
void check_link_inputs(struct call *call);
void check_shared_free(struct call *call);
void check_buffer_use(struct call *call);
// For an argument that is memory.
void check_argument_contents(struct call *call, size_t index);
void check_launch_shape(struct call *call);
void check_kernel_bounds(struct call *call);
void check_ordering(struct call *call);
void check_wait(struct call *call);
void check_flushes(struct call *call);

// After it has returned.
void check_reads_are_written(struct call *call);
void check_download(struct call *call);
// For an answer that is smaller than its room, which is that of a number.
void check_answer_width(struct call *call, size_t size);
void check_poll(struct call *call);
// Takes the W rows of base/rewriter_protocol.h.
void check_slips(char **rest, const struct object *program, struct site *site);
void check_source(struct call *call);
void check_rejection(struct call *call);
void check_message_during_call(struct call *call);
void expect_message_about_rejection(void);

// At exit.
void check_unawaited_reads(void);
void check_commands_in_flight(void);
void check_leaks(void);

// Refuses the call with `status` unless the driver can access all of the range. `what` names the pointer.
bool require_host_memory(struct call *call, const char *what, uintptr_t address, size_t size, bool writes,
                         cl_int status);
void report_host_memory(struct call *call, const char *what, const struct host_access *access,
                        const struct extent *limit, cl_int status);

struct handle_use {
    const void *handle;
    unsigned kinds;
    const char *what; // "wait_list[2]"
    cl_int status;    // to refuse the call with
};

// Refuses the call unless the handle is a live object of one of the kinds.
bool require_handle(struct call *call, const struct handle_use *use);
cl_int status_for_invalid(unsigned kinds);

// A failed call leaves a NULL or an unwritten handle behind, and trouble with that is the same cause.
void note_failed_outputs(struct call *call);

// Whether the call would have had nothing to do, as with a release of NULL. Only then may its finding be opened.
bool call_is_empty(const struct call *call);
struct finding *empty_call_finding(struct call *call);

// Returns whether the call was rejected for want of an optional feature.
bool explain_missing_feature(struct call *call);
// Whether the parameter takes a kind of object that the device cannot make, so that the program has none to give.
bool has_no_valid_value(const struct call *call, int index);

// Set once an enqueue has been reported as failed, after which buffers are not what the program meant them to be.
extern bool any_command_was_rejected;

// Reports each way in which the kernel's arguments are not ready for a launch.
void check_arguments_at_launch(struct call *call);
// Says so if the driver gave no signature for the kernel.
void note_missing_signature(struct finding *finding, const struct object *kernel);
void check_work_size_types(struct call *call);
// Returns whether it could say which rule about work sizes the rejected launch breaks.
bool explain_work_sizes(struct call *call);
// Likewise, whether it needs too much local memory.
bool explain_local_memory(struct call *call);
