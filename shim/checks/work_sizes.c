// A launch's global and local sizes.
#include "checks/subjects.h"

#include "model/kernels.h"

// Two ints read as one size_t make a number with a small, non-zero half at each end.
static bool looks_like_two_ints(size_t size, cl_uint dimensions) {
    uint32_t low = size, high = size >> 32;
    return high && low && (dimensions > 1 ? low < 1 << 24 : high > 1 << 8);
}

static void note_two_ints(struct finding *finding, size_t size) {
    finding_note(finding, "help", "that is the ints %d and %d read as one size_t; work sizes must be arrays of size_t",
                 (int32_t)size, (int32_t)(size >> 32));
}

void check_work_size_types(struct call *call) {
    const size_t *global = call->function == FN_clEnqueueNDRangeKernel
                               ? call_array(call, PARAMETER_INDEX(clEnqueueNDRangeKernel, global_size))
                               : NULL;
    cl_uint dimensions = call->args.clEnqueueNDRangeKernel.work_dim;
    if (!global || !dimensions || !looks_like_two_ints(global[0], dimensions))
        return;
    struct finding *finding = call_finding(call, RULE_HUGE_WORK_SIZE, "kernel %s is launched with a global size of %s",
                                           call_kernel_name(call), sizes_text(global, dimensions).text);
    if ((int64_t)global[0] < 0 && (int64_t)global[0] > INT32_MIN)
        finding_note(finding, "help", "that is the negative number %ld", (int64_t)global[0]);
    else
        note_two_ints(finding, global[0]);
    pass_on(finding, call);
}

struct group_limits {
    size_t total, required[3];
    const size_t *items;
};

static size_t largest_divisor(size_t number, size_t at_most) {
    size_t divisor = larger(smaller(smaller(number, at_most), 1 << 16), 1);
    while (number % divisor)
        divisor--;
    return divisor;
}

static uint64_t product(const size_t *sizes) {
    return saturating_multiply(saturating_multiply(sizes[0], sizes[1]), sizes[2]);
}

static void suggest_local_size(struct finding *finding, const struct work *work, const struct group_limits *limits) {
    size_t local[3] = {1, 1, 1};
    for (size_t i = 0; i < work->dimensions; i++)
        local[i] = largest_divisor(work->global[i], smaller(work->local[i], limits->items[i]));
    while (product(local) > larger(limits->total, 1)) {
        size_t *widest = local + (local[1] >= local[0]);
        widest = local[2] >= *widest ? &local[2] : widest;
        *widest = largest_divisor(work->global[widest - local], *widest - 1);
    }
    finding_note(finding, "help", "a local size of %s would work, or pass NULL to let the driver choose",
                 sizes_text(local, work->dimensions).text);
}

static bool add_broken_rule(struct text *why, const struct work *work, const struct group_limits *limits,
                            const struct object *device, cl_int status) {
    // Some launches that are valid break the rules for uniform groups, and they can fail for other reasons.
    bool blames_group = status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
                        status == CL_INVALID_GLOBAL_WORK_SIZE;
    for (size_t i = 0; i < work->dimensions; i++) {
        BECAUSE(work->offset[i] + work->global[i] < work->offset[i], "the offset %zu overflows dimension %zu",
                work->offset[i], i);
    }
    if (limits->required[0] && (work->has_local || blames_group)) {
        BECAUSE(memcmp(work->local, limits->required, sizeof work->local) != 0,
                "the kernel's reqd_work_group_size is %s", sizes_text(limits->required, 3).text);
    }
    if (!work->has_local)
        return false;
    BECAUSE(product(work->local) > limits->total, "that is %lu work-items in a group, and %s allows at most %zu",
            product(work->local),
            limits->total < device->device.max_group ? "this kernel on this device" : "the device", limits->total);
    for (size_t i = 0; i < work->dimensions; i++) {
        BECAUSE(!work->local[i], "a local size must not be 0");
        BECAUSE(work->local[i] > limits->items[i], "the device allows at most %zu in dimension %zu", limits->items[i],
                i);
        BECAUSE(blames_group && work->global[i] % work->local[i], "%zu is not a multiple of %zu", work->global[i],
                work->local[i]);
    }
    return false;
}

bool explain_work_sizes(struct call *call) {
    const struct object *device = call->queue ? call->queue->queue.device : NULL;
    cl_uint dimensions = call->function == FN_clEnqueueTask ? 1 : call->args.clEnqueueNDRangeKernel.work_dim;
    if (!device || dimensions < 1 || dimensions > 3 ||
        (call->function != FN_clEnqueueTask && !call->args.clEnqueueNDRangeKernel.global_size))
        return false;
    struct work work;
    launch_work(call, &work);
    struct group_limits limits = {.total = device->device.max_group, .items = device->device.max_items};
    cl_kernel kernel = object_handle(call->kernel);
    DRIVER_ASK(clGetKernelWorkGroupInfo, &limits.total, kernel, object_handle(device), CL_KERNEL_WORK_GROUP_SIZE);
    DRIVER_ASK(clGetKernelWorkGroupInfo, &limits.required, kernel, object_handle(device),
               CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    LOCAL_TEXT(why, 256);
    if (!add_broken_rule(&why, &work, &limits, device, call->status))
        return false;
    struct finding *finding =
        call_finding(call, RULE_WORK_SIZE, "kernel %s is launched with global size %s and local size %s, but %s",
                     call_kernel_name(call), sizes_text(work.global, dimensions).text,
                     work.has_local ? sizes_text(work.local, dimensions).text : "NULL", why.data);
    finding_note_object(finding, device);
    if (looks_like_two_ints(work.local[0], 2))
        note_two_ints(finding, work.local[0]);
    else if (work.has_local && !limits.required[0] && product(work.global))
        suggest_local_size(finding, &work, &limits);
    if (dimensions == 1 && work.local[0] && work.local[0] <= limits.total && work.global[0] % work.local[0])
        finding_note(finding, "", "or round the global size up to %lu, and have the kernel skip the ids from %zu",
                     round_up(work.global[0], work.local[0]), work.global[0]);
    conclude_rejection(finding, call);
    return true;
}
