// Kernel arguments against the kernel's signature.
#include "checks/argument_setting.h"

#include "base/peek.h"
#include "checks/checks.h"
#include "model/devices.h"
#include "model/kernels.h"
#include "model/memory.h"

static bool require_value(const struct setting *setting) {
    struct call *call = setting->call;
    struct host_access access = {(uintptr_t)setting->value, setting->size, .caller = call->caller,
                                 .anchor = call->anchor};
    return extent_is_known_to_allow(&access) ||
           require_host_memory(call, "arg_value", access.address, access.size, false, CL_INVALID_ARG_VALUE);
}

static void check_context(const struct setting *setting, struct object *object) {
    const struct object *kernel = setting->call->kernel;
    if (!object || !object->context || !kernel->context || object->context == kernel->context)
        return;
    object->context_is_diagnosed = true;
    struct finding *finding = ARGUMENT_FINDING(
        setting, RULE_WRONG_CONTEXT, "is given %s of %s, but the kernel belongs to %s", object_name(object).text,
        object_name(object->context).text, object_name(kernel->context).text);
    finding_note_object(finding, object);
    finding_note_object(finding, object->context);
    finding_note_object(finding, kernel->context);
    pass_on(finding, setting->call);
}

static void check_image_access(const struct setting *setting, const struct object *image) {
    // A read_write parameter may be given any image.
    cl_mem_flags forbidden = (setting->parameter->is_write_only ? CL_MEM_READ_ONLY : 0) |
                             (setting->parameter->is_read_only ? CL_MEM_WRITE_ONLY : 0);
    if (!(image->memory.flags & forbidden))
        return;
    struct finding *finding =
        ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT, "may be %s, but %s is %s",
                         image->memory.flags & CL_MEM_READ_ONLY ? "written" : "read", object_name(image).text,
                         value_name(NAMES_MEM_FLAGS, image->memory.flags & forbidden).text);
    finding_note_object(finding, image);
    pass_on(finding, setting->call);
}

static void check_handle_argument(const struct setting *setting) {
    struct call *call = setting->call;
    unsigned kinds = parameter_kinds(setting->parameter);
    const struct object *passed_directly = object_find(setting->value);
    struct finding *finding;
    if (passed_directly && !passed_directly->destroyed) {
        finding =
            ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT, "is given %s itself, in place of the address of its handle",
                             object_name(passed_directly).text);
        finding_note(finding, "help", "arg_value points to the handle: put & before it");
        return refuse(finding, call, status_for_invalid(kinds));
    }
    // The specification asks for no size with a null buffer, though some drivers do.
    if (!setting->value && !setting->size && kinds == KIND(BUFFER))
        return;
    if (setting->size != sizeof(void *)) {
        const void *first = NULL;
        const struct object *object = peek(&first, setting->value, sizeof first) ? object_find(first) : NULL;
        finding = ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT, "takes a handle of %zu bytes, but arg_size is %zu",
                                   sizeof first, setting->size);
        if (object)
            finding_note(finding, "help", "arg_size is the size of the handle, not of %s's contents",
                         object_name(object).text);
        else
            finding_note(finding, "help",
                         setting->value
                             ? "host data cannot be passed for it: create a buffer from the data, and pass that"
                             : "only a local argument is set by its size alone");
        return refuse(finding, call, CL_INVALID_ARG_SIZE);
    }
    if (!setting->value || (kinds == KIND(BUFFER) && refuse_if_host_variable(setting)) || !require_value(setting))
        return;
    const void *handle;
    memcpy(&handle, setting->value, sizeof handle);
    struct object *object = object_find(handle);
    if (!handle && kinds == KIND(BUFFER))
        return;
    if (!object || object->destroyed || !(kinds >> object->kind & 1)) {
        struct argument_name name = argument_name(call->kernel->kernel.signature, setting->index);
        cl_int status = kinds == KIND(QUEUE) ? CL_INVALID_DEVICE_QUEUE : status_for_invalid(kinds);
        require_handle(call, &(struct handle_use){handle, kinds, name.text, status});
        return;
    }
    check_context(setting, object);
    if (object->kind == OBJECT_IMAGE)
        check_image_access(setting, object);
}

// The kernel gets a number like any other, which a program may use to tell its buffers apart.
static void report_handle_as_value(const struct setting *setting, const struct object *object) {
    struct finding *finding =
        ARGUMENT_FINDING(setting, RULE_HANDLE_AS_VALUE, "takes a value, but is given %s", object_name(object).text);
    finding_note(finding, "help", "the kernel gets the handle's bits, which are no address of the contents");
    finding_close(finding);
}

static void check_value_argument(const struct setting *setting) {
    const struct kernel_parameter *parameter = setting->parameter;
    struct call *call = setting->call;
    if (!setting->value)
        return pass_on(ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT, "takes a value, but arg_value is NULL"), call);
    bool is_wrong_size = parameter->size && setting->size != parameter->size;
    if (!is_wrong_size && !require_value(setting))
        return;
    const void *first = NULL;
    if (setting->size == sizeof first && is_wrong_size)
        peek(&first, setting->value, sizeof first);
    else if (setting->size == sizeof first)
        memcpy(&first, setting->value, sizeof first);
    const struct object *object = first ? object_find(first) : NULL;
    bool is_handle = object && !object->destroyed && object_is_memory(object);
    if (is_handle && !is_wrong_size && parameter->scalar != SCALAR_NONE)
        return report_handle_as_value(setting, object);
    if (is_handle && is_wrong_size)
        return pass_on(
            ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT, "takes a value, but is given %s", object_name(object).text),
            call);
    if (!is_wrong_size)
        return check_value_type(setting);
    bool is_struct = parameter->data_type && parameter->data_type->is_struct;
    struct host_data data = is_struct ? host_data_of(setting) : (struct host_data){0};
    struct finding *finding = ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT, "takes %zu bytes, but arg_size is %zu",
                                               parameter->size, setting->size);
    if (!is_struct)
        return pass_on(finding, call);
    note_struct_layouts(finding, setting, data);
    // Drivers do not all check a struct's size, and the kernel would read past a short one.
    if (setting->size < parameter->size)
        refuse(finding, call, CL_INVALID_ARG_SIZE);
    else
        pass_on(finding, call);
    if (call_goes_to_driver(call))
        require_value(setting);
}

static void check_local_argument(const struct setting *setting) {
    const struct object *platform = setting->call->kernel->platform;
    if (setting->value)
        pass_on(
            ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT, "is local memory, which takes a size and a NULL arg_value"),
            setting->call);
    else if (!setting->size && platform && !platform_has_version(platform, 3, 1))
        pass_on(ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT,
                                 "is local memory, whose size must not be 0 before OpenCL 3.1"),
                setting->call);
}

// Without a signature, any word may be a plain number, unless it is the handle of a live object.
static void check_unknown_argument(const struct setting *setting) {
    const void *handle = NULL;
    if (!setting->value || !require_value(setting) || setting->size != sizeof handle)
        return;
    memcpy(&handle, setting->value, sizeof handle);
    struct object *object = object_find(handle);
    if (object && !object->destroyed)
        check_context(setting, object);
}

static void check_shared_pointer(const struct setting *setting) {
    const struct object *context = setting->call->kernel->context;
    uintptr_t pointer = (uintptr_t)setting->call->args.clSetKernelArgSVMPointer.arg_value;
    enum parameter_kind kind = setting->parameter->kind;
    bool is_svm = setting->call->function == FN_clSetKernelArgSVMPointer;
    // Without SVM the driver rejects the call, whatever it is given.
    if (is_svm && context && !context_svm(context))
        return;
    if (kind != PARAMETER_BUFFER && kind != PARAMETER_UNKNOWN)
        return pass_on(ARGUMENT_FINDING(setting, RULE_KERNEL_ARGUMENT, "is not a pointer to global or constant memory"),
                       setting->call);
    // Intel's extension and system SVM take any value. Whether it leads anywhere is a question for the launch.
    bool takes_any_value = !is_svm || (context && context->as_context.has_system_svm);
    // A pointer just past the end is valid, as it is in C.
    struct object *allocation = shared_allocation_at(pointer);
    if (!pointer || allocation || shared_allocation_at(pointer - 1))
        return check_context(setting, takes_any_value ? NULL : allocation);
    const struct object *freed = freed_shared_allocation_at(pointer), *object = object_find((void *)pointer);
    // The address of a destroyed object may be anything's by now.
    if (object && object->destroyed)
        object = NULL;
    if (blind_spots & BLIND_TO_OBJECTS || !context || (takes_any_value && !object))
        return;
    struct finding *finding = ARGUMENT_FINDING(setting, RULE_SHARED_POINTER, "is given %#lx, which is %s", pointer,
                                               object  ? object_name(object).text
                                               : freed ? "in a freed allocation"
                                                       : "in no shared allocation");
    finding_note_object(finding, object ? object : freed);
    if (object || freed)
        refuse(finding, setting->call, CL_INVALID_ARG_VALUE);
    else
        pass_on(finding, setting->call);
}

static void check_simultaneous_setting(struct call *call) {
    uint32_t other = call->kernel->kernel.setting_thread;
    if (other && other != this_thread->id)
        finding_close(call_finding(call, RULE_ARGUMENT_RACE,
                                   "threads %u and %u are setting arguments of kernel %s at the same moment", other,
                                   this_thread->id, call_kernel_name(call)));
}

void check_argument(struct call *call) {
    const __auto_type args = &call->args.clSetKernelArg;
    if (!call->kernel || args->arg_index >= call->kernel->kernel.signature->count)
        return;
    check_simultaneous_setting(call);
    struct setting setting = {call, &call->kernel->kernel.signature->parameters[args->arg_index], args->arg_index,
                              args->arg_size, args->arg_value};
    if (call->function != FN_clSetKernelArg)
        return check_shared_pointer(&setting);
    switch (setting.parameter->kind) {
    case PARAMETER_UNKNOWN:
        return check_unknown_argument(&setting);
    case PARAMETER_VALUE:
        return check_value_argument(&setting);
    case PARAMETER_LOCAL:
        return check_local_argument(&setting);
    default:
        return check_handle_argument(&setting);
    }
}

static bool could_be_handle(uint64_t word) {
    return word > UINT16_MAX && !(word >> 48) && word % sizeof(void *) == 0;
}

bool argument_is_plainly_right(const struct object *kernel, const union arguments *arguments, const void *caller,
                               struct object **object) {
    const __auto_type args = &arguments->clSetKernelArg;
    if (args->arg_index >= kernel->kernel.signature->count || kernel->kernel.setting_thread)
        return false;
    const struct kernel_parameter *parameter = &kernel->kernel.signature->parameters[args->arg_index];
    const struct argument *old = &kernel->kernel.arguments[args->arg_index];
    *object = NULL;
    if (old->thread != this_thread->id)
        return false;
    if (!args->arg_value)
        return parameter->kind == PARAMETER_LOCAL && args->arg_size && old->state == ARGUMENT_LOCAL;
    struct host_access access = {(uintptr_t)args->arg_value, args->arg_size, .caller = caller, .anchor = arguments};
    if (args->arg_size != old->size || args->arg_size > sizeof old->bytes || !extent_is_known_to_allow(&access))
        return false;
    uint64_t word = 0;
    if (args->arg_size == sizeof word)
        memcpy(&word, args->arg_value, sizeof word);
    if (old->state == ARGUMENT_VALUE)
        return (parameter->kind == PARAMETER_UNKNOWN || parameter->kind == PARAMETER_VALUE) &&
               (!parameter->size || parameter->size == args->arg_size) && !could_be_handle(word) &&
               !looks_like_other_number(parameter, args->arg_value, args->arg_size);
    const struct object *previous = old->object;
    *object = object_find_unlocked((void *)word);
    return old->state == ARGUMENT_OBJECT && *object && (*object)->kind == OBJECT_BUFFER &&
           (*object)->context == kernel->context &&
           (parameter->kind == PARAMETER_BUFFER || parameter->kind == PARAMETER_UNKNOWN) && previous &&
           object_find_unlocked(object_handle(previous)) == previous;
}
