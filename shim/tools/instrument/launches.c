// Puts a checked kernel in the place of the program's, for one launch.
#include "base/output.h"
#include "device/messages.h"
#include "finding/finding.h"
#include "model/accesses.h"
#include "record/trace_file.h"
#include "tools/instrument/shadows.h"

#define KERNEL_INDEX PARAMETER_INDEX(clEnqueueNDRangeKernel, kernel)

struct substitution {
    struct checked_program *checked;
    struct checked_kernel *kernel;
    cl_kernel handle;
    cl_mem allocations;
    struct launch_shadows *shadows;
    const char *not_full; // why it has only exact checks, under kernels=full
    size_t group;
    struct checked_launch *launch;
    const char *reason; // why it is not checked, or NULL
    bool is_pooled;     // the handle goes back to the kernel's
    bool is_risky;
};

static const char *const lacks_local_memory =
    "its checked copy needs more local memory than the device has; give it less";

static const char *const has_aliases = "it reads through one argument what it writes through another";

// `reason` is why it has no checks, and `not_full` why it has no full ones.
static void count_kernel(const struct call *call, const char *reason, const char *not_full) {
    const struct signature *signature = call->kernel->kernel.signature;
    const char *lack = reason ? reason : not_full;
    static struct table counted;
    uint64_t key = hash_mix(hash_pair(call->kernel->parent->serial, signature->build), signature->name->id);
    if (!table_add_key(&counted, hash_mix(key, !reason + !lack)))
        return;
    trace_count(reason ? COUNT_UNCHECKED_KERNELS : COUNT_CHECKED_KERNELS);
    if (!lack && options.kernels == KERNELS_FULL)
        trace_count(COUNT_FULL_KERNELS);
    if (lack && options.unchecked == UNCHECKED_FAIL)
        findings_fail_for_missing_check();
    // Some programs build one kernel again and again.
    static struct table said;
    if (lack && table_add_key(&said, hash_pair(signature->name->id, hash_string(!reason, lack))))
        output_notice("kernel %s runs under the %s checks only: %s", signature->name->text,
                      reason ? "default" : "exact", lack);
}

// The rewriter has the name as it is written, and the driver may have it after its own macros.
static struct checked_kernel *kernel_in(const struct checked_program *checked, const struct signature *signature) {
    const char *names[] = {signature->driver_name->text, signature->name->text};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (struct checked_kernel *kernel = checked->kernels; kernel < checked->kernels + checked->kernel_count;
             kernel++)
            if (strcmp(kernel->name, names[i]) == 0 && strlen(kernel->passings) == signature->count)
                return kernel;
    return NULL;
}

// Returns the reason why there is none, or NULL.
static const char *find_checked_kernel(const struct call *call, struct substitution *found) {
    const struct kernel *kernel = &call->kernel->kernel;
    if (!found->checked)
        return "its program came from IL, or from a binary that was not saved under clsan; if that is a cache, empty "
               "it";
    if (found->checked->reason || !found->checked->is_made)
        return found->checked->reason ? found->checked->reason
                                      : "it was launched inside its own build; launch it later";
    if (!(found->kernel = kernel_in(found->checked, kernel->signature)))
        return "clang does not find it in the source; is it under a condition on the driver's own macros?";
    if (kernel->has_unified_pointers || blind_spots & BLIND_TO_OBJECTS)
        return "it may have settings from an extension, which cannot be copied; use buffers or SVM";
    return found->kernel->reason;
}

bool instrument_covers(const struct call *call) {
    struct substitution found = {.checked = options_check_inside_kernels() ? checked_program_if_any(call) : NULL};
    return !find_checked_kernel(call, &found);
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
    with->is_pooled = !call->kernel->kernel.reaches_other_memory;
    if (with->is_pooled && (with->handle = spare_take(&with->kernel->handles)))
        return NULL;
    with->handle =
        DRIVER(clCreateKernel, with->checked->handle, call->kernel->kernel.signature->driver_name->text, NULL);
    if (with->handle && !with->kernel->is_measured)
        measure(call, with);
    return with->handle ? NULL : "the driver does not make its checked copy; try another driver";
}

static const char *check_fit(const struct call *call, struct substitution *with) {
    const struct kernel *kernel = &call->kernel->kernel;
    const struct work *work = &call->command->work;
    uint64_t local_memory = with->kernel->local_memory;
    for (size_t i = 0; i < kernel->signature->count; i++)
        local_memory += kernel->arguments[i].state == ARGUMENT_LOCAL ? kernel->arguments[i].size : 0;
    if (with->checked->variant <= VARIANT_ALIASED && local_room_of(kernel, with->kernel))
        local_memory += local_room_of(kernel, with->kernel) * (CELL_BYTES + MARK_BYTES) + LOCAL_ROOM;
    if (local_memory > with->checked->device->device.local_memory)
        return lacks_local_memory;
    for (size_t i = 0; with->checked->variant == VARIANT_FULL && !(with->checked->traits & PROGRAM_HAS_VARIABLES) &&
                       i < kernel->signature->count;
         i++)
        if (with->kernel->passings[i] == PASSING_READ && writer_of(kernel, with->kernel->passings, i) != SIZE_MAX)
            return has_aliases;
    with->group = work->has_local ? work->local[0] * work->local[1] * work->local[2] : 0;
    // NVIDIA launches larger groups than it says it can.
    with->is_risky = with->group > with->kernel->group_limit;
    // If the driver refused this launch, the next try would go to the original and its variables.
    bool must_be_sure = with->kernel->group_limit_is_lower ||
                        (with->kernel->refused_group && with->group >= with->kernel->refused_group) ||
                        with->checked->traits & PROGRAM_HAS_VARIABLES;
    return with->is_risky && must_be_sure ? "its checked copy does not fit the work-group size; use a smaller one"
                                          : NULL;
}

static const char *set_arguments(struct call *call, struct substitution *with) {
    if (with->checked->variant != VARIANT_EXACT &&
        !(with->shadows = launch_shadows_for(call, with->checked, with->kernel, false)))
        return "there is no room for its shadow memory; give it smaller buffers";
    struct report_place place = report_place_for(with->checked, call);
    with->launch = place.launch;
    // Behind a gate, the list could be out of date by the time that it is used.
    if (with->kernel->traits & KERNEL_FINDS_POINTERS && !call->command->is_gated)
        with->allocations = list_shared_allocations(with->checked->program->context);
    struct receiver to = {.handle = with->handle};
    bool all_set =
        place.buffer && copy_arguments(call->kernel, &to, NULL) &&
        add_arguments(call->kernel, with->kernel->passings, &to,
                      (struct added_arguments){place.buffer, place.number, with->allocations, with->shadows});
    return all_set ? NULL : "the driver does not take its checked copy's arguments; it may have too many";
}

static void put_handle_away(struct substitution *with, bool was_launched) {
    if (with->launch && !was_launched)
        with->launch->was_rejected = true;
    if (with->handle && with->is_pooled)
        spare_put(&with->kernel->handles, with->handle);
    else if (with->handle)
        DRIVER(clReleaseKernel, with->handle);
    if (with->allocations)
        own_release_buffer(with->checked->program->context, with->allocations);
    launch_shadows_let_go(with->shadows);
    *with = (struct substitution){.checked = with->checked, .kernel = with->kernel, .reason = with->reason};
}

static const char *prepare_checked_launch(struct call *call, struct substitution *with) {
    const char *reason;
    if ((reason = find_checked_kernel(call, with)) || (reason = take_handle(call, with)) ||
        (reason = check_fit(call, with)))
        return reason;
    if (!with->is_risky)
        try_checked_kernel(call, with->checked, with->kernel, with->handle);
    return with->kernel->reason ? with->kernel->reason : set_arguments(call, with);
}

static void take_plain_copy(const struct call *call, struct substitution *with) {
    LOCAL_TEXT(name, 1024);
    text_add(&name, PLAIN_PREFIX "%s", with->kernel->name);
    with->handle = DRIVER(clCreateKernel, with->checked->handle, name.data, NULL);
    if (with->handle && !copy_arguments(call->kernel, &(struct receiver){.handle = with->handle}, NULL))
        put_handle_away(with, false);
}

static bool has_empty_group(const struct work *work) {
    return work->has_local && (!work->local[0] || !work->local[1] || !work->local[2]);
}

// A program's variables keep it to one variant.
static struct substitution best_substitution(struct call *call) {
    const char *not_full = NULL;
    for (enum variant variant = wanted_variant();;) {
        struct substitution with = {.checked = checked_program_for(call, variant), .not_full = not_full};
        if (!(with.reason = prepare_checked_launch(call, &with)))
            return with;
        put_handle_away(&with, false);
        bool has_variables = with.kernel && with.checked->traits & PROGRAM_HAS_VARIABLES;
        if (has_variables)
            take_plain_copy(call, &with);
        if (has_variables || !with.checked || !with.checked->is_made || variant == VARIANT_EXACT)
            return with;
        variant = with.reason == has_aliases                                       ? VARIANT_ALIASED
                  : variant < VARIANT_SPILLED && with.reason == lacks_local_memory ? VARIANT_SPILLED
                                                                                   : VARIANT_EXACT;
        not_full = variant == VARIANT_EXACT ? with.reason : NULL;
        checked_program_let_go(with.checked);
    }
}

struct substitution *substitute_checked_kernel(struct call *call) {
    // It runs nothing, and a shadow cannot be laid out for it.
    if (work_is_empty(&call->command->work) || has_empty_group(&call->command->work))
        return NULL;
    struct substitution with = best_substitution(call);
    if (with.is_risky)
        messages_mute();
    if (with.handle)
        call_alter(call, KERNEL_INDEX, (uintptr_t)with.handle);
    return arena_copy(&with, sizeof with);
}

static void conclude(struct substitution *with, bool was_launched) {
    if (with->is_risky)
        messages_unmute(!was_launched);
    put_handle_away(with, was_launched);
    if (with->checked)
        checked_program_let_go(with->checked);
    arena_free(with);
}

void substitution_commit(const struct call *call, struct substitution *with) {
    if (work_is_empty(&call->command->work))
        return;
    count_kernel(call,
                 with ? with->reason
                      : "the driver does not launch its checked copy with these work sizes; use a smaller work-group",
                 with ? with->not_full : NULL);
    call->command->has_full_checks = with && with->shadows;
    if (options.kernels == KERNELS_FULL)
        shadows_note_launch(call, with && with->shadows ? with->kernel : NULL);
    if (with)
        conclude(with, true);
}

void substitution_rollback(struct substitution *with) {
    if (with->is_risky)
        with->kernel->refused_group = with->group;
    conclude(with, false);
}
