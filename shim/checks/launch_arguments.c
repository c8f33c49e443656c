// A kernel's arguments as they stand when it is launched.
#include "checks/subjects.h"

#include "model/kernels.h"

static COLD void report_unset(struct call *call, size_t index) {
    const struct signature *signature = call->kernel->kernel.signature;
    struct finding *finding =
        call_finding(call, RULE_UNSET_ARGUMENT, "%s was never set", argument_name(signature, index).text);
    for (size_t other = index + 1; other < signature->count; other++)
        if (call->kernel->kernel.arguments[other].state == ARGUMENT_UNSET)
            finding_note(finding, "also", "%s", argument_name(signature, other).text);
    note_missing_signature(finding, call->kernel);
    // Not every driver checks.
    refuse(finding, call, CL_INVALID_KERNEL_ARGS);
}

static COLD void report_destroyed(struct call *call, size_t index, struct object *object) {
    struct finding *finding = NULL;
    if (!object->diagnosed)
        finding = call_finding_about(call, RULE_RELEASED_HANDLE, index, "%s is %s, which was %s before this launch",
                                     argument_name(call->kernel->kernel.signature, index).text,
                                     object_name(object).text, object->kind == OBJECT_SVM ? "freed" : "released");
    object->diagnosed = true;
    finding_note_object(finding, object);
    finding_note(finding, "help",
                 "a kernel does not keep its arguments alive; keep it until the kernel has been enqueued");
    refuse(finding, call, CL_INVALID_KERNEL_ARGS);
}

// A thread that used the kernel and has ended was more likely lent it than racing for it.
static bool was_handed_back(const struct argument *argument) {
    LIST_EACH (struct thread, thread, &threads, link) {
        if (thread->id == argument->thread)
            return false;
    }
    return argument->is_launched;
}

static COLD void report_displaced(struct call *call, size_t index) {
    struct finding *finding =
        call_finding(call, RULE_ARGUMENT_RACE, "another thread replaced %s after this thread had set it",
                     argument_name(call->kernel->kernel.signature, index).text);
    finding_note(finding, "help",
                 "give each thread its own kernel object, or hold a lock from the first clSetKernelArg to the enqueue");
    finding_close(finding);
}

void note_missing_signature(struct finding *finding, const struct object *kernel) {
    const struct signature *signature = kernel->kernel.signature;
    if (signature->count && signature->parameters[0].kind == PARAMETER_UNKNOWN)
        finding_note(finding, "note",
                     "the driver has no signature for kernel %s%s, so its arguments' names and types are not known",
                     signature->name->text, kernel->parent->program.source ? "" : ", which was not built from source");
}

void check_arguments_at_launch(struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    for (size_t i = 0; i < kernel->signature->count && call_goes_to_driver(call); i++) {
        const struct argument *argument = &kernel->arguments[i];
        // An extension that clsan does not know may set arguments, or retain objects.
        if (argument->state == ARGUMENT_UNSET && !(blind_spots & BLIND_TO_OBJECTS))
            report_unset(call, i);
        else if (argument->state == ARGUMENT_FAILED && !(blind_spots & BLIND_TO_OBJECTS))
            refuse(NULL, call, CL_INVALID_KERNEL_ARGS);
        else if (argument->object && argument->object->destroyed && !(blind_spots & BLIND_TO_OBJECTS))
            report_destroyed(call, i, argument->object);
        else if (argument->displaced_thread == this_thread->id && !was_handed_back(argument))
            report_displaced(call, i);
    }
}
