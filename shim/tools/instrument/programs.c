// Making, finding and releasing checked programs.
#include "device/quirks.h"
#include "tools/instrument/internal.h"

enum { TURN_NS = 1000000 };

// One for each program, device and variant.
static struct table programs;

static uint64_t key_of(const struct object *program, const struct object *device, enum variant variant) {
    return (program->serial << 20 ^ device->serial) * VARIANTS + variant;
}

static struct checked_program *find(const struct object *program, const struct object *device, enum variant variant) {
    return (struct checked_program *)table_find(&programs, key_of(program, device, variant));
}

static void release_reports(struct checked_program *checked) {
    while (checked->clean_reports)
        own_release_buffer(checked->program->context, spare_take(&checked->clean_reports));
}

void checked_program_let_go(struct checked_program *checked) {
    if (--checked->users)
        return;
    for (size_t i = 0; i < checked->kernel_count; i++)
        for (cl_kernel spare; (spare = spare_take(&checked->kernels[i].handles));)
            DRIVER(clReleaseKernel, spare);
    release_reports(checked);
    own_release_program(checked->program->context, checked->handle);
    object_unpin(checked->program);
    object_unpin(checked->device);
    const void *parts[] = {checked->reply,        checked->units,       checked->lines.rows, checked->barriers.rows,
                           checked->objects.rows, checked->values.rows, checked->kernels,    checked};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        arena_free(parts[i]);
}

// Accepts NULL.
static void drop(struct checked_program *checked) {
    if (checked) {
        table_remove(&programs, &checked->entry);
        checked_program_let_go(checked);
    }
}

void checked_programs_drop(const struct object *program) {
    for (size_t i = 0; program->context && i < program->context->held_count; i++)
        for (enum variant variant = 0; variant < VARIANTS; variant++)
            drop(find(program, program->context->held[i], variant));
}

static struct checked_program *first_in(const struct object *context, bool with_reports) {
    for (struct table_entry *entry = NULL; (entry = table_next(&programs, entry));) {
        struct checked_program *checked = (struct checked_program *)entry;
        if (checked->program->context == context && (!with_reports || checked->clean_reports))
            return checked;
    }
    return NULL;
}

void checked_programs_drop_context(const struct object *context) {
    for (struct checked_program *checked; (checked = first_in(context, false));)
        drop(checked);
}

void checked_programs_release_reports(const struct object *context) {
    for (struct checked_program *checked; (checked = first_in(context, true));) {
        checked->users++;
        release_reports(checked);
        checked_program_let_go(checked);
    }
}

void checked_programs_after_fork(void) {
    for (struct table_entry *entry = NULL; (entry = table_next(&programs, entry));)
        ((struct checked_program *)entry)->maker = 0;
}

bool is_fragile(const struct object *device) {
    return quirks_of(device)->is_fragile_near_barriers && device->device.type & CL_DEVICE_TYPE_CPU;
}

static void build(struct checked_program *checked) {
    const struct object *device = checked->device;
    struct own_unit *units = arena_copy(checked->units, checked->unit_count * sizeof *units);
    LOCAL_TEXT(added, 256);
    text_add(&added, "%s", is_fragile(device) ? FRAGILE_OPTION : "");
    // Its variables keep a program to its first variant.
    if (checked->variant != VARIANT_FULL || checked->traits & PROGRAM_HAS_VARIABLES)
        text_add(&added, ALIASED_OPTION "%s", checked->variant == VARIANT_SPILLED ? SPILL_OPTION : "");
    if (checked->variant != VARIANT_EXACT && quirks_of(device)->full_checks_option)
        text_add(&added, " %s", quirks_of(device)->full_checks_option);
    checked->added_options = intern(added.data)->text;
    for (size_t i = 0; i < checked->unit_count; i++)
        units[i].options = arena_join(units[i].options, added.data);
    checked->handle = build_for(checked, units, checked->unit_count, checked->link_options);
    for (size_t i = 0; i < checked->unit_count; i++)
        arena_free(units[i].options);
    arena_free(units);
}

// An event's callback may run on the very thread that the device needs. That of a build runs inside the build.
static bool may_wait_for_device(const struct call *call) {
    return !whereabouts.in_callback || (call->outer && call->outer->row->kind == FUNCTION_BUILD);
}

// Returns it with a hold on it. A compiled unit only has its headers kept.
static struct checked_program *make(const struct call *call, struct object *program, const struct recipe *recipe,
                                    enum variant variant) {
    struct recipe own = *recipe;
    struct checked_program *checked = find(program, own.device, variant), *outdated = NULL;
    if (checked && checked->recipe != own.serial)
        table_remove(&programs, &(outdated = checked)->entry);
    if (!checked || outdated) {
        checked = arena_allocate(sizeof *checked);
        *checked = (struct checked_program){.entry.key = key_of(program, own.device, variant),
                                            .variant = variant,
                                            .recipe = own.serial,
                                            .program = object_pin(program),
                                            .device = object_pin(own.device),
                                            .users = 1};
        table_insert(&programs, &checked->entry);
    }
    checked->users++;
    if (checked->is_made)
        return checked;
    own.text = arena_copy_string(own.text);
    own.time_ns = call->command ? 0 : own.time_ns;
    while (checked->maker && checked->maker != this_thread->id)
        lock_sleep(TURN_NS);
    if (!checked->is_made && !checked->maker) {
        checked->maker = this_thread->id;
        bool is_final = rewrite_program(checked,
                                        call->function == FN_clCompileProgram ? "expand"
                                        : variant == VARIANT_EXACT            ? "exact"
                                        : options_inspect()                   ? "nans"
                                                                              : "full",
                                        &own, may_wait_for_device(call));
        if (checked->traits & PROGRAM_HAS_VARIABLES && checked->was_bypassed)
            checked->reason = "its program's variables were in use before it could be checked; build it outside "
                              "callbacks, while the device is idle";
        if (!checked->reason && checked->kernel_count)
            build(checked);
        checked->is_made = is_final && call->function != FN_clCompileProgram;
        checked->maker = 0;
    }
    arena_free(own.text);
    if (outdated)
        checked_program_let_go(outdated);
    return checked;
}

static bool is_worth_making(const struct call *call, const struct recipe *recipe) {
    const char *options = call->args.clBuildProgram.options;
    if (call->function == FN_clCompileProgram)
        return recipe->time_ns;
    return !options || !strstr(options, "-create-library");
}

void checked_programs_make(const struct call *call, struct object *program) {
    for (size_t i = 0; program && program->context && i < program->context->held_count && !program->destroyed; i++) {
        const struct recipe *recipe = recipe_for(program, program->context->held[i], UINT32_MAX);
        if (recipe && is_worth_making(call, recipe))
            checked_program_let_go(make(call, program, recipe, wanted_variant()));
    }
}

static const struct recipe *recipe_of(const struct call *launch) {
    return recipe_for(launch->kernel->parent, launch->command->queue->queue.device,
                      launch->kernel->kernel.signature->build);
}

struct checked_program *checked_program_for(const struct call *launch, enum variant variant) {
    const struct recipe *recipe = recipe_of(launch);
    struct checked_program *checked = recipe ? make(launch, launch->kernel->parent, recipe, variant) : NULL;
    if (checked)
        checked->was_bypassed |= !checked->is_made;
    return checked;
}

struct checked_program *checked_program_if_any(const struct call *launch) {
    const struct recipe *recipe = recipe_of(launch);
    return recipe ? find(launch->kernel->parent, recipe->device, wanted_variant()) : NULL;
}
