// Puts a checked kernel in the place of the program's, for one launch.
#include "base/options.h"
#include "base/output.h"
#include "device/messages.h"
#include "finding/finding.h"
#include "model/kernels.h"
#include "model/memory.h"
#include "record/trace_file.h"
#include "tools/instrument/internal.h"

#define KERNEL_INDEX PARAMETER_INDEX(clEnqueueNDRangeKernel, kernel)

struct substitution {
    struct checked_program *checked;
    struct checked_kernel *kernel;
    cl_kernel handle;
    struct checked_launch *launch;
    const char *reason; // why there is no substitution after all, or NULL
    bool is_risky;
};

static void count_kernel(const struct call *call, const char *reason) {
    const struct signature *signature = call->kernel->kernel.signature;
    static struct table counted;
    uint64_t key = hash_mix(hash_pair(call->kernel->parent->serial, signature->build), signature->name->id);
    if (!table_add_key(&counted, hash_mix(key, !reason)))
        return;
    trace_count(reason ? COUNT_UNCHECKED_KERNELS : COUNT_CHECKED_KERNELS);
    if (reason && options.unchecked == UNCHECKED_FAIL)
        findings_fail_for_missing_check();
    // Some programs build one kernel again and again.
    static struct table said;
    if (reason && table_add_key(&said, hash_pair(signature->name->id, hash_string(0, reason))))
        output_notice("kernel %s runs under the default checks only: %s", signature->name->text, reason);
}

// Returns the reason why there is none, or NULL.
static const char *find_checked_kernel(const struct call *call, struct substitution *found) {
    const struct kernel *kernel = &call->kernel->kernel;
    const struct object *program = call->kernel->parent, *device = call->command->queue->queue.device;
    if (!device || !(found->checked = checked_program_for(call->kernel, device)))
        return program->program.source
                   ? "its program was not built for this very device"
                   : "its program was linked or came from IL; build it from source with clBuildProgram";
    if (found->checked->reason)
        return found->checked->reason;
    if (kernel->reaches_other_memory || kernel->has_unified_pointers || blind_spots & BLIND_TO_OBJECTS)
        return "it may have settings that cannot be copied, from clSetKernelExecInfo or an extension";
    for (size_t i = 0; i < found->checked->kernel_count; i++) {
        found->kernel = &found->checked->kernels[i];
        if (strcmp(found->kernel->name, kernel->signature->name->text) == 0 &&
            strlen(found->kernel->parameters) == kernel->signature->count)
            return found->kernel->reason;
    }
    return "the rewriter did not find it in the source";
}

bool instrument_covers(const struct call *call) {
    return !find_checked_kernel(call, &(struct substitution){0});
}

static void measure(const struct call *call, const struct substitution *with) {
    struct checked_kernel *kernel = with->kernel;
    cl_device_id device = object_handle(with->checked->device);
    size_t own_limit = 0;
    DRIVER_ASK(clGetKernelWorkGroupInfo, &own_limit, object_handle(call->kernel), device, CL_KERNEL_WORK_GROUP_SIZE);
    DRIVER_ASK(clGetKernelWorkGroupInfo, &kernel->group_limit, with->handle, device, CL_KERNEL_WORK_GROUP_SIZE);
    DRIVER_ASK(clGetKernelWorkGroupInfo, &kernel->local_memory, with->handle, device, CL_KERNEL_LOCAL_MEM_SIZE);
    kernel->group_limit_is_lower = kernel->group_limit < own_limit;
    kernel->is_measured = true;
}

// Each launch in progress has a handle to itself, since two threads may launch one kernel at once.
static const char *take_handle(const struct call *call, struct substitution *with) {
    if ((with->handle = spare_take(&with->kernel->handles)))
        return NULL;
    char *name = DRIVER_ASK_STRING(clGetKernelInfo, object_handle(call->kernel), CL_KERNEL_FUNCTION_NAME);
    with->handle = DRIVER(clCreateKernel, with->checked->handle, name, NULL);
    arena_free(name);
    if (with->handle && !with->kernel->is_measured)
        measure(call, with);
    return with->handle ? NULL : "the driver does not make its checked copy";
}

static const char *check_fit(const struct call *call, struct substitution *with) {
    const struct kernel *kernel = &call->kernel->kernel;
    const struct work *work = &call->command->work;
    uint64_t local_memory = with->kernel->local_memory;
    for (size_t i = 0; i < kernel->signature->count; i++)
        local_memory += kernel->arguments[i].state == ARGUMENT_LOCAL ? kernel->arguments[i].size : 0;
    if (local_memory > with->checked->device->device.local_memory)
        return "its checked copy needs more local memory than the device has";
    // NVIDIA launches larger groups than it says it can.
    with->is_risky = work->has_local && work->local[0] * work->local[1] * work->local[2] > with->kernel->group_limit;
    return with->is_risky && with->kernel->group_limit_is_lower ? "its checked copy does not fit the work-group size"
                                                                : NULL;
}

static bool set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value) {
    return succeeded(DRIVER(clSetKernelArg, handle, index, size, value));
}

static bool copy_argument(cl_kernel handle, cl_uint index, const struct argument *argument) {
    if (argument->state == ARGUMENT_POINTER && !argument->size)
        return succeeded(DRIVER(clSetKernelArgSVMPointer, handle, index, (void *)argument->pointer));
    return argument->state != ARGUMENT_UNSET && argument->state != ARGUMENT_FAILED &&
           set_argument(handle, index, argument->size,
                        argument->state == ARGUMENT_LOCAL ? NULL
                        : argument->long_value            ? argument->long_value
                                                          : argument->bytes);
}

// The shared allocation that an argument is, or that it is a buffer over.
static const struct object *allocation_behind(const struct object *object) {
    const struct memory *root = object && object_is_memory(object) ? &object->memory.root->memory : NULL;
    return !root                               ? NULL
           : object->kind == OBJECT_SVM        ? object
           : root->flags & CL_MEM_USE_HOST_PTR ? shared_allocation_at((uintptr_t)root->host_pointer)
                                               : NULL;
}

// In shared memory addresses are real, so a pointer may lead from one argument's part of it into another's.
static bool may_lead_into_other_argument(const struct kernel *kernel, const struct object *buffer) {
    const struct object *allocation = buffer->kind == OBJECT_BUFFER ? allocation_behind(buffer) : NULL;
    for (size_t i = 0; allocation && i < kernel->signature->count; i++)
        if (kernel->arguments[i].object != buffer && allocation_behind(kernel->arguments[i].object) == allocation)
            return true;
    return false;
}

static uint64_t size_behind(const struct kernel *kernel, const struct argument *argument) {
    const struct object *object = argument->object;
    if (argument->state == ARGUMENT_LOCAL)
        return argument->size;
    if (!object || !object_is_memory(object))
        return argument->pointer ? UNKNOWN_SIZE : 0;
    if (may_lead_into_other_argument(kernel, object))
        return UNKNOWN_SIZE;
    // The start of one allocation may be meant as the end of another.
    const struct object *before = object->kind == OBJECT_SVM ? shared_allocation_at(argument->pointer - 1) : NULL;
    return before && before != object ? UNKNOWN_SIZE : object->memory.size;
}

static const char *set_arguments(const struct call *call, struct substitution *with) {
    const struct kernel *kernel = &call->kernel->kernel;
    struct report_place place = report_place_for(with->checked, call);
    cl_uint next = kernel->signature->count;
    with->launch = place.launch;
    bool all_set = place.buffer && set_argument(with->handle, next++, sizeof(cl_mem), &place.buffer) &&
                   set_argument(with->handle, next++, sizeof place.number, &place.number);
    for (cl_uint i = 0; all_set && i < kernel->signature->count; i++) {
        cl_ulong before = place.launch->arguments[i].before, size = size_behind(kernel, &kernel->arguments[i]);
        all_set = copy_argument(with->handle, i, &kernel->arguments[i]) &&
                  (with->kernel->parameters[i] != 'p' || (set_argument(with->handle, next++, sizeof before, &before) &&
                                                          set_argument(with->handle, next++, sizeof size, &size)));
    }
    return all_set ? NULL : "the driver does not take its checked copy's arguments";
}

static void withdraw(struct substitution *with, bool was_launched) {
    if (with->launch && !was_launched)
        with->launch->was_rejected = true;
    if (with->handle)
        spare_put(&with->kernel->handles, with->handle);
    checked_program_let_go(with->checked);
}

struct substitution *substitute_checked_kernel(struct call *call) {
    struct substitution with = {0};
    if (!(with.reason = find_checked_kernel(call, &with))) {
        with.checked->users++;
        if ((with.reason = take_handle(call, &with)) || (with.reason = check_fit(call, &with)) ||
            (with.reason = set_arguments(call, &with)))
            withdraw(&with, false);
    }
    if (with.reason) {
        // It may be in the rewriter's reply, which need not outlast the call.
        with.reason = intern(with.reason)->text;
        return arena_copy(&with, sizeof with);
    }
    if (with.is_risky)
        messages_mute();
    call_alter(call, KERNEL_INDEX, (uintptr_t)with.handle);
    return arena_copy(&with, sizeof with);
}

static void conclude(struct substitution *with, bool was_launched) {
    if (!with->reason && with->is_risky)
        messages_unmute(!was_launched);
    if (!with->reason)
        withdraw(with, was_launched);
    arena_free(with);
}

void substitution_commit(const struct call *call, struct substitution *with) {
    count_kernel(call, with ? with->reason : "the driver does not launch its checked copy with these work sizes");
    if (with)
        conclude(with, true);
}

void substitution_rollback(struct substitution *with) {
    conclude(with, false);
}
