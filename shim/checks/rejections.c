// Calls that the driver rejected, and commands that failed.
#include "checks/subjects.h"

#include "base/arena.h"
#include "checks/reasons.h"
#include "model/waits.h"

// PyOpenCL looks for a kernel whenever a program is asked for an attribute that it lacks, also by PyOpenCL itself.
static bool is_attribute_lookup(struct call *call) {
    const char *name = call->function == FN_clCreateKernel ? call->args.clCreateKernel.kernel_name : NULL;
    return name && *name == '_' && call->site->frame_count && call->site->frames[call->site->frame_count - 1].is_python;
}

static bool is_search(struct call *call) {
    int list = call->row->roles.handles_out;
    return call->row->kind == FUNCTION_QUERY || is_attribute_lookup(call) || call->status == CL_DEVICE_NOT_FOUND ||
           call->status == CL_PLATFORM_NOT_FOUND_KHR || (list && !call->args.words[list]);
}

static bool follows_from_reported_failure(const struct call *call) {
    const struct object *first = call->objects[0], *context = call_context(call);
    const struct object *program = call->kernel ? call->kernel->parent : call->created ? call->created : first;
    if (context && context->as_context.is_lost)
        return true;
    if (call->row->kind == FUNCTION_WAIT || call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        if (context && context->as_context.has_failed_commands)
            return true;
    return program && program->kind == OBJECT_PROGRAM && (program->program.build_failed || program->program.is_empty);
}

// These say that a valid request could not be met, which a program may well be ready for.
static bool is_shortcoming(const struct call *call) {
    switch (call->status) {
    case CL_MEM_COPY_OVERLAP:
    case CL_IMAGE_FORMAT_MISMATCH:
    case CL_MISALIGNED_SUB_BUFFER_OFFSET:
        return false;
    case CL_INVALID_BINARY:
    case CL_INVALID_QUEUE_PROPERTIES:
    case CL_INVALID_BUILD_OPTIONS:
    case CL_INVALID_COMPILER_OPTIONS:
    case CL_INVALID_LINKER_OPTIONS:
        return true;
    default:
        return call->status > CL_INVALID_VALUE;
    }
}

static bool explain_kernel_name(struct call *call) {
    const char *wanted = call->args.clCreateKernel.kernel_name, *nearest = "";
    if (call->function != FN_clCreateKernel || !call->objects[0] || !wanted)
        return false;
    char *names = DRIVER_ASK_STRING(clGetProgramInfo, call->args.clCreateKernel.program, CL_PROGRAM_KERNEL_NAMES);
    LOCAL_TEXT(listed, 3072);
    unsigned least = 1 + strlen(wanted) / 2;
    for (char *rest = names, *name; (name = strsep(&rest, ";")) && *name;) {
        unsigned distance = edit_distance(wanted, strlen(wanted), name, strlen(name));
        nearest = distance < least ? name : nearest;
        least = smaller(least, distance);
        text_separate(&listed, ", ");
        text_add(&listed, "%s", name);
    }
    struct finding *finding =
        call_finding_about(call, RULE_UNKNOWN_KERNEL, hash_string(0, wanted),
                           "clCreateKernel: %s has no kernel named \"%s\"", object_name(call->objects[0]).text, wanted);
    finding_note_object(finding, call->objects[0]);
    finding_note(finding, "kernels", "%s", listed.length ? listed.data : "none; is the kernel qualifier missing?");
    if (*nearest)
        finding_note(finding, "help", "did you mean %s?", nearest);
    conclude_rejection(finding, call);
    arena_free(names);
    return true;
}

static bool explain_contexts(struct call *call) {
    const struct object *first, *other = object_of_other_context(call, &first);
    if (!other)
        return false;
    if (other->context_is_diagnosed)
        return call->reported = true;
    struct finding *finding = call_finding(call, RULE_WRONG_CONTEXT, "%s mixes %s of %s with %s of %s", call->row->name,
                                           object_name(first).text, object_name(first->context).text,
                                           object_name(other).text, object_name(other->context).text);
    finding_note_object(finding, other);
    finding_note_object(finding, first->context);
    finding_note_object(finding, other->context);
    conclude_rejection(finding, call);
    return true;
}

static bool known_overrun_is_pending(const struct object *context) {
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        LIST_EACH (struct command, command, &queue->queue.pending, link) {
            if (queue->context == context && command->is_known_to_overrun)
                return true;
        }
    }
    return false;
}

// A wait on good handles fails only if something went wrong on the device. NVIDIA's context is dead after that.
static bool explain_lost_device(struct call *call) {
    bool queue_may_be_unfit = call->function == FN_clSetDefaultDeviceCommandQueue ||
                              (call->queue && call->queue->queue.flags & CL_QUEUE_ON_DEVICE);
    bool was_running = (call->status == CL_INVALID_COMMAND_QUEUE && !queue_may_be_unfit) || call->status < -9000 ||
                       (call->blocks && (call->status == CL_OUT_OF_RESOURCES ||
                                         call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
    struct object *context = call_context(call);
    if (!was_running || !context || !context_has_pending(context))
        return false;
    context->as_context.has_failed_commands = true;
    context->as_context.is_lost = call->status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (known_overrun_is_pending(context)) {
        pass_on(NULL, call);
        return true;
    }
    struct finding *finding =
        call_finding(call, RULE_COMMAND_FAILED, "%s failed with %s, because a command failed on the device",
                     call->row->name, status_name(call->status).text);
    finding_note_pending(finding, "in flight", NULL);
    finding_note_exact_checks(finding, wait_blocker(call).likeliest);
    finding_note(finding, "help", "the usual cause is a kernel's access far outside its buffers");
    conclude_rejection(finding, call);
    return true;
}

static bool explain_empty_call(struct call *call) {
    if ((call->status != CL_INVALID_VALUE && call->status != CL_INVALID_GLOBAL_WORK_SIZE) || !call_is_empty(call))
        return false;
    struct finding *finding = empty_call_finding(call);
    finding_outcome(finding, "The driver returned %s.", status_name(call->status).text);
    // The call is not marked as reported: to go on and use the event that it did not make is an error of its own.
    finding_close(finding);
    return true;
}

static bool explain_by_own_rule(struct call *call) {
    if (call->status == CL_INVALID_KERNEL_NAME)
        return explain_kernel_name(call);
    return explain_contexts(call) || explain_missing_feature(call) || explain_empty_call(call) ||
           (call_is_launch(call, call->row) && (explain_work_sizes(call) || explain_local_memory(call))) ||
           explain_lost_device(call);
}

COLD void check_rejection(struct call *call) {
    if (call->row->kind != FUNCTION_QUERY && call_goes_to_driver(call))
        expect_message_about_rejection();
    if (call->reported || !call_goes_to_driver(call) || is_search(call))
        return;
    if (follows_from_reported_failure(call))
        return pass_on(NULL, call);
    if (explain_by_own_rule(call))
        return;
    LOCAL_TEXT(why, 1024);
    bool breaks_condition = reason_in_parameters(&why, call) || reason_in_memory_creation(&why, call) ||
                            reason_in_command(&why, call) || reason_in_program(&why, call);
    bool explained = breaks_condition || reason_in_setup(&why, call);
    bool returns_code = call->row->returns_status || call->row->roles.status_out;
    struct finding *finding = call_finding_about(
        call, is_shortcoming(call) && (returns_code || !breaks_condition) ? RULE_CALL_FAILED : RULE_CALL_REJECTED,
        call->status, "%s failed%s%s%s%s", call->row->name, returns_code ? " with " : "",
        returns_code ? status_name(call->status).text : "", explained ? ": " : "", why.data);
    for (int i = 0; i < call->row->parameter_count; i++)
        if (call->objects[i] && call->objects[i]->kind > OBJECT_QUEUE)
            finding_note_object(finding, call->objects[i]);
    if (call->kernel)
        note_missing_signature(finding, call->kernel);
    if (call->driver_message)
        finding_note(finding, "driver", "%s", call->driver_message);
    if (call->row->kind == FUNCTION_BUILD && call->objects[0] && call->objects[0]->kind == OBJECT_PROGRAM &&
        is_shortcoming(call))
        call->objects[0]->program.build_failed = true;
    pass_on(finding, call);
}

void check_failed_command(const struct command *command, cl_int status) {
    struct object *context = command->queue->context;
    if (!context || context->as_context.has_failed_commands)
        return;
    context->as_context.has_failed_commands = true;
    if (command->is_known_to_overrun)
        return;
    struct finding *finding = finding_open(RULE_COMMAND_FAILED, command->site, 0, "%s failed on the device with %s",
                                           command_name(command).text, status_name(status).text);
    finding_note_command(finding, "command", command);
    finding_close(finding);
}
