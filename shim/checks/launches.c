// The limits on local and constant memory, for this kernel on this device.
#include "checks/subjects.h"

#include "model/kernels.h"

struct local_need {
    uint64_t in_arguments, declared, total;
};

static struct local_need local_memory_needed(const struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    uint64_t in_arguments = 0;
    for (size_t i = 0; i < kernel->signature->count; i++)
        if (kernel->arguments[i].state == ARGUMENT_LOCAL)
            in_arguments = saturating_add(in_arguments, kernel->arguments[i].size);
    // What the kernel declares itself was asked of one device only.
    uint64_t declared =
        call->kernel->context && call->kernel->context->held_count == 1 ? kernel->signature->static_local_memory : 0;
    return (struct local_need){in_arguments, declared, saturating_add(in_arguments, declared)};
}

static COLD struct finding *report_local_memory(struct call *call, const struct object *device) {
    const struct kernel *kernel = &call->kernel->kernel;
    struct local_need need = local_memory_needed(call);
    uint64_t declared = need.declared, limit = device->device.local_memory;
    struct finding *finding =
        call_finding(call, RULE_LOCAL_MEMORY, "kernel %s needs %lu bytes of local memory, and the device has %lu",
                     call_kernel_name(call), need.total, limit);
    for (size_t i = 0; i < kernel->signature->count; i++)
        if (kernel->arguments[i].state == ARGUMENT_LOCAL)
            finding_note(finding, "note", "%zu bytes are for %s", kernel->arguments[i].size,
                         argument_name(kernel->signature, i).text);
    if (declared)
        finding_note(finding, "note", "%lu bytes are declared in the kernel", declared);
    finding_note(finding, "help", "local memory is for one work-group; the arguments can have %lu bytes in all",
                 limit - smaller(limit, declared));
    return finding;
}

// PoCL aborts on it. What the kernel declares is the compiler's affair, and some drivers overstate it, so where
// that makes the difference on another device, the driver decides.
static void check_local_memory(struct call *call, const struct object *device) {
    struct local_need need = local_memory_needed(call);
    if ((device->device.type & CL_DEVICE_TYPE_CPU ? need.total : need.in_arguments) > device->device.local_memory)
        refuse(report_local_memory(call, device), call, CL_OUT_OF_RESOURCES);
}

bool explain_local_memory(struct call *call) {
    const struct object *device = call->queue ? call->queue->queue.device : NULL;
    if (!device || call->status != CL_OUT_OF_RESOURCES ||
        local_memory_needed(call).total <= device->device.local_memory)
        return false;
    conclude_rejection(report_local_memory(call, device), call);
    return true;
}

static void check_constant_memory(struct call *call, const struct object *device) {
    const struct kernel *kernel = &call->kernel->kernel;
    for (size_t i = 0; i < kernel->signature->count; i++) {
        const struct object *buffer = kernel->arguments[i].object;
        if (!kernel->signature->parameters[i].is_constant || !buffer || buffer->kind != OBJECT_BUFFER ||
            buffer->memory.size <= device->device.max_constant)
            continue;
        struct finding *finding = call_finding_about(
            call, RULE_CONSTANT_MEMORY, i,
            "%s is a %zu-byte buffer, and the device allows %lu bytes of constant memory",
            argument_name(kernel->signature, i).text, buffer->memory.size, device->device.max_constant);
        finding_note_object(finding, buffer);
        finding_note(finding, "help", "declare the parameter global const");
        pass_on(finding, call);
    }
}

void check_launch(struct call *call) {
    const struct object *device = call->queue ? call->queue->queue.device : NULL;
    // The driver rejects a launch across contexts before it looks at anything else.
    if (!device || call->queue->context != call->kernel->context)
        return;
    check_arguments_at_launch(call);
    if (call_goes_to_driver(call))
        check_local_memory(call, device);
    if (call_goes_to_driver(call)) {
        check_constant_memory(call, device);
        check_work_size_types(call);
    }
}
