// A kernel's arguments as they stand when it is launched.
#include "checks/subjects.h"

#include "model/accesses.h"
#include "model/kernels.h"
#include "model/memory.h"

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

// Tasks that move among threads do this rightly.
static COLD void note_replaced_since_launch(struct call *call, size_t index) {
    struct finding *finding = finding_open(RULE_SHARED_KERNEL, call->site, call->kernel->kernel.signature->name->id,
                                           "another thread has replaced %s since this thread last launched it",
                                           argument_name(call->kernel->kernel.signature, index).text);
    finding_note(finding, "help",
                 "if this launch is to have its own value, set that again, or give each thread its own kernel object");
    finding_close(finding);
}

static COLD void report_displaced(struct call *call, size_t index) {
    struct finding *finding =
        call_finding(call, RULE_ARGUMENT_RACE, "another thread replaced %s after this thread had set it",
                     argument_name(call->kernel->kernel.signature, index).text);
    finding_note(finding, "help",
                 "give each thread its own kernel object, or hold a lock from the first clSetKernelArg to the enqueue");
    finding_close(finding);
}

enum destination { LIVE_MEMORY, FREED_MEMORY, OTHER_CONTEXT, NO_MEMORY };

// A pointer just past the end of something is valid, as it is in C.
static enum destination host_destination(uintptr_t pointer) {
    struct extent at, before;
    if (extent_allows(&(struct host_access){.address = pointer, .size = 1}, &at))
        return LIVE_MEMORY;
    if (at.kind == EXTENT_FREED)
        return extent_at(pointer - 1, &before) && before.kind != EXTENT_FREED ? LIVE_MEMORY : FREED_MEMORY;
    return extent_allows(&(struct host_access){.address = pointer - 1, .size = 1}, &before) ? LIVE_MEMORY : NO_MEMORY;
}

static enum destination destination_of(const struct object *kernel, const struct argument *argument) {
    bool has_system_svm = kernel->context->as_context.has_system_svm;
    const struct object *allocation = shared_allocation_at(argument->pointer);
    if (allocation)
        return has_system_svm || allocation->context == kernel->context ? LIVE_MEMORY : OTHER_CONTEXT;
    if (shared_allocation_at(argument->pointer - 1))
        return LIVE_MEMORY;
    enum destination on_host = host_destination(argument->pointer);
    // With system SVM, the addresses of a freed allocation may be good again as the host's.
    bool is_reused = has_system_svm && on_host == LIVE_MEMORY;
    return freed_shared_allocation_at(argument->pointer) && !is_reused ? FREED_MEMORY : on_host;
}

// Where any value may be set, the mistake is only in following it.
static OUT_OF_LINE void check_pointer(struct call *call, size_t index) {
    const struct object *kernel = call->kernel;
    const struct argument *argument = &kernel->kernel.arguments[index];
    if (!kernel->context || blind_spots & BLIND_TO_OBJECTS ||
        !(kernel->kernel.has_unified_pointers || kernel->context->as_context.has_system_svm))
        return;
    static const char *const places[] = {[FREED_MEMORY] = "freed memory",
                                         [OTHER_CONTEXT] = "an allocation of another context",
                                         [NO_MEMORY] = "no accessible memory"};
    enum destination destination = destination_of(kernel, argument);
    struct work work;
    launch_work(call, &work);
    if (destination == LIVE_MEMORY || work_is_empty(&work))
        return;
    struct parameter_facts use = parameter_facts(kernel, index);
    // A pointer to nowhere may have been moved on purpose, for the kernel's indices to lead back.
    bool is_followed = destination == NO_MEMORY ? larger(use.reads, use.writes) == TOUCH_EVERY_ITEM && !work.offset[0]
                                                : use.uses & (USE_ALWAYS_READS | USE_ALWAYS_WRITES);
    struct finding *finding = call_finding_about(call, is_followed ? RULE_SHARED_POINTER : RULE_STRAY_POINTER, index,
                                                 "%s is %#lx, which points into %s, and the kernel %s it",
                                                 argument_name(kernel->kernel.signature, index).text, argument->pointer,
                                                 places[destination], is_followed ? "follows" : "may follow");
    finding_note_object(finding, argument->object ? argument->object : freed_shared_allocation_at(argument->pointer));
    if (is_followed)
        return refuse(finding, call, CL_INVALID_KERNEL_ARGS);
    finding_note(finding, "help", "pass NULL for a pointer that the kernel is not to use");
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
        else if (argument->displaced_thread == this_thread->id)
            report_displaced(call, i);
        else if (argument->earlier_thread == this_thread->id)
            note_replaced_since_launch(call, i);
        else if (argument->state == ARGUMENT_POINTER && argument->pointer &&
                 (!argument->object || argument->object->context != call->kernel->context))
            check_pointer(call, i);
    }
}
