#include "entry/quick_argument.h"

#include "base/arena.h"
#include "base/options.h"
#include "checks/checks.h"
#include "model/calls.h"
#include "model/kernels.h"
#include "record/records.h"

bool set_argument_quickly(enum route route, const union arguments *arguments, const void *caller) {
    const __auto_type args = &arguments->clSetKernelArg;
    struct thread *thread = this_thread;
    struct object *kernel = object_find_unlocked(args->kernel), *object;
    if (!thread || thread->current || !thread->slot || options.calls != CALLS_DEFAULT || options.inject.function ||
        arena_is_running_out || !kernel || kernel->kind != OBJECT_KERNEL ||
        !argument_is_plainly_right(kernel, arguments, caller, &object))
        return false;
    __typeof__(&clSetKernelArg) real = driver_address(route, FN_clSetKernelArg, caller);
    if (!real)
        return false;

    struct whereabouts before = whereabouts;
    whereabouts = whereabouts_forwarding(FN_clSetKernelArg, real);
    thread->slot->function = function_id(FN_clSetKernelArg);
    kernel->kernel.setting_thread = thread->id;
    cl_int status = real(args->kernel, args->arg_index, args->arg_size, args->arg_value);
    if (status == CL_SUCCESS)
        kernel_argument_replace_unlocked(&kernel->kernel, arguments, object);
    kernel->kernel.setting_thread = thread->slot->function = 0;
    whereabouts = before;
    return status == CL_SUCCESS;
}
