// A launch's dimensions, device and images against what the kernel does.
#include "checks/subjects.h"

#include "model/accesses.h"
#include "model/kernels.h"
#include "model/programs.h"

static bool writes_anything(const struct signature *signature) {
    for (size_t i = 0; i < signature->count; i++)
        if (signature->parameters[i].kind != PARAMETER_LOCAL && parameter_may_write(&signature->parameters[i]))
            return true;
    return false;
}

static COLD void report_idle_dimension(struct call *call, unsigned dimension) {
    const struct work *work = &call->command->work;
    struct finding *finding = call_finding_about(
        call, RULE_UNUSED_DIMENSION, call->command->signature->name->id,
        "kernel %s is launched with the global size %s, but never asks for an id in dimension %u, so the same work is "
        "done %zu times",
        call_kernel_name(call), sizes_text(work->global, work->dimensions).text, dimension, work->global[dimension]);
    finding_note(finding, "help", "launch %lu work-items in one dimension, or have the kernel use get_global_id(%u)",
                 work_items(work), dimension);
    finding_close(finding);
}

static COLD void note_flat_launch(struct call *call) {
    const struct command *launch = call->command;
    unsigned dimension = 31 - __builtin_clz(launch->signature->asks);
    struct finding *finding =
        finding_open(RULE_FLAT_LAUNCH, call->site, launch->signature->name->id,
                     "kernel %s asks for its id in dimension %u, which is always 0: it is launched with work_dim %u",
                     call_kernel_name(call), dimension, launch->work.dimensions);
    finding_note(finding, "global", "%s", sizes_text(launch->work.global, launch->work.dimensions).text);
    finding_note(finding, "help", "if the data has more than one row, give a size for each dimension");
    finding_close(finding);
}

// One that asks for no id at all is meant to do the same everywhere.
static void check_dimensions(struct call *call) {
    const struct signature *signature = call->command->signature;
    const struct work *work = &call->command->work;
    unsigned idle =
        ((work->global[0] > 1) | (work->global[1] > 1) << 1 | (work->global[2] > 1) << 2) & ~signature->may_ask;
    if (UNLIKELY(idle) && signature->may_ask && writes_anything(signature))
        report_idle_dimension(call, __builtin_ctz(idle));
    else if (UNLIKELY(signature->asks >> work->dimensions) && work_items(work) > 1)
        note_flat_launch(call);
}

// The last letter of the functions that suit a channel type, or 0 for one that clsan does not know.
static char suffix_for(cl_channel_type type) {
    if (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32)
        return 'i';
    if (type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32)
        return 'u';
    return type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2 ? 'f' : 0;
}

// A kernel that has several may choose among them.
static void check_channel_type(struct call *call, size_t index, const struct object *image) {
    const char *functions = parameter_facts(call->kernel, index).image_functions;
    char suffix = suffix_for(image->memory.image.format.image_channel_data_type);
    if (!functions || !*functions || !suffix ||
        (suffix == 'f' ? strstr(functions, "imagef") || strstr(functions, "imageh")
                       : !!strstr(functions, suffix == 'i' ? "imagei" : "imageui")))
        return;
    struct finding *finding = call_finding_about(
        call, RULE_IMAGE_TYPE, index, "%s uses %.*s on %s, whose channels are %s",
        user_name(call->command, (int)index).text, (int)strcspn(functions, " "), functions, object_name(image).text,
        value_name(NAMES_CONSTANT, image->memory.image.format.image_channel_data_type).text);
    finding_note_object(finding, image);
    finding_note(finding, "help", "the result is undefined; use %s_image%s, or another channel type",
                 *functions == 'r' ? "read" : "write",
                 suffix == 'f'   ? "f"
                 : suffix == 'i' ? "i"
                                 : "ui");
    finding_close(finding);
}

static void check_source_is_not_target(struct call *call, size_t source, const struct object *image) {
    const struct signature *signature = call->command->signature;
    for (size_t target = 0; target < signature->count; target++) {
        if (call->kernel->kernel.arguments[target].object != image ||
            !parameter_may_write(&signature->parameters[target]))
            continue;
        struct finding *finding = call_finding_about(
            call, RULE_IMAGE_IN_PLACE, source, "kernel %s reads %s through %s, and writes it through %s",
            call_kernel_name(call), object_name(image).text, signature->parameters[source].name->text,
            signature->parameters[target].name->text);
        finding_note_object(finding, image);
        finding_note(finding, "help", "what is read is then undefined; write to a second image, and swap the two");
        finding_close(finding);
    }
}

// PoCL aborts on it.
static void check_device(struct call *call) {
    const struct object *program = call->kernel->parent, *device = call->queue->queue.device;
    if (!program_was_never_built_for(program, device))
        return;
    struct finding *finding =
        call_finding(call, RULE_NOT_BUILT, "kernel %s is launched on %s, which its program was not built for",
                     call_kernel_name(call), object_name(device).text);
    finding_note_object(finding, device);
    finding_note(finding, "built", "for other devices, at %s", site_location(program->program.built));
    finding_note(finding, "help", "list every device in clBuildProgram, or pass NULL for all of the context's");
    refuse(finding, call, CL_INVALID_PROGRAM_EXECUTABLE);
}

void check_launch_shape(struct call *call) {
    const struct command *launch = call->command;
    if (!launch || work_is_empty(&launch->work) || !call->kernel->context ||
        call->queue->context != call->kernel->context)
        return;
    if (UNLIKELY(call->kernel->context->held_count > 1))
        check_device(call);
    check_dimensions(call);
    for (size_t i = 0; i < launch->signature->count; i++) {
        const struct kernel_parameter *parameter = &launch->signature->parameters[i];
        const struct object *image = call->kernel->kernel.arguments[i].object;
        if (LIKELY(parameter->kind != PARAMETER_IMAGE) || !image || image->kind != OBJECT_IMAGE)
            continue;
        check_channel_type(call, i, image);
        if (parameter->is_read_only && parameter->facts.uses & USE_MAY_READ)
            check_source_is_not_target(call, i, image);
    }
}
