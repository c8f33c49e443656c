// Making, finding and releasing checked programs.
#include "device/quirks.h"
#include "model/kernels.h"
#include "tools/instrument/internal.h"

#include <limits.h>

// The newest for each program and device.
static struct table programs;

cl_program build_for(struct checked_program *checked, const char *source, const char *options) {
    char *log;
    cl_program program = own_program(checked->program->context, checked->device, source, options, &log);
    if (program)
        return program;
    const char *error = strstr(log, "error");
    LOCAL_TEXT(reason, 512);
    text_add(&reason, "the driver does not build what clsan made of it: %.*s",
             error ? (int)strcspn(error, "\n") : INT_MAX, error ? error : "it gives no reason");
    arena_free(log);
    checked->reason = intern(reason.data)->text;
    return NULL;
}

static uint64_t key_of(const struct object *program, const struct object *device) {
    return program->serial << 20 ^ device->serial;
}

struct checked_program *checked_program_of(const struct object *program, const struct object *device) {
    return (struct checked_program *)table_find(&programs, key_of(program, device));
}

struct checked_program *checked_program_for(const struct object *kernel, const struct object *device) {
    struct checked_program *checked = NULL;
    // A sub-device runs what was built for its parent.
    for (; device && !checked; device = device->parent)
        checked = checked_program_of(kernel->parent, device);
    while (checked && checked->build > kernel->kernel.signature->build)
        checked = checked->older;
    return checked;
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
    const void *parts[] = {
        checked->reply,   checked->recipe, checked->lines.rows, checked->barriers.rows, checked->objects.rows,
        checked->kernels, checked};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        arena_free(parts[i]);
}

static void drop_builds(const struct object *program, const struct object *device, uint32_t first, uint32_t last) {
    for (struct checked_program *newer = NULL, *checked = checked_program_of(program, device); checked;) {
        if (checked->build < first || checked->build > last) {
            checked = (newer = checked)->older;
            continue;
        }
        if (newer)
            newer->older = checked->older;
        else
            table_remove(&programs, &checked->entry);
        if (!newer && checked->older)
            table_insert(&programs, &checked->older->entry);
        // This lets go of the lock, so the walk starts again.
        checked_program_let_go(checked);
        newer = NULL;
        checked = checked_program_of(program, device);
    }
}

void checked_programs_drop(const struct object *program) {
    for (size_t i = 0; program->context && i < program->context->held_count; i++)
        drop_builds(program, program->context->held[i], 0, UINT32_MAX);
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
    for (const struct checked_program *checked; (checked = first_in(context, false));) {
        struct object *program = object_pin(checked->program);
        checked_programs_drop(program);
        object_unpin(program);
    }
}

void checked_programs_release_reports(const struct object *context) {
    for (struct checked_program *checked; (checked = first_in(context, true));) {
        checked->users++;
        release_reports(checked);
        checked_program_let_go(checked);
    }
}

static void build(struct object *program, struct object *device) {
    struct checked_program *checked = arena_allocate(sizeof *checked);
    *checked = (struct checked_program){.entry.key = key_of(program, device),
                                        .build = program->program.builds,
                                        .program = object_pin(program),
                                        .device = object_pin(device),
                                        .users = 1};
    if (!program->program.source)
        recall_rewritten(checked, binary_key_of(program, device));
    else if (whereabouts.in_callback)
        checked->reason = "its program was built inside a callback, where clsan cannot wait for the device";
    else
        rewrite_program(checked);
    if (!checked->reason && checked->kernel_count) {
        bool is_fragile = quirks_of(device)->is_fragile_near_barriers && device->device.type & CL_DEVICE_TYPE_CPU;
        char *options = arena_join(checked->options, is_fragile ? FRAGILE_OPTION : "");
        checked->handle = build_for(checked, checked->source, options);
        arena_free(options);
    }
    if ((checked->older = checked_program_of(program, device)))
        table_remove(&programs, &checked->older->entry);
    table_insert(&programs, &checked->entry);
}

// The device at an index of the context's, if the call builds for it a program that can be checked.
static struct object *device_built_for(const struct call *call, size_t index) {
    const __auto_type args = &call->args.clBuildProgram;
    struct object *device = call->objects[0]->context->held[index];
    bool is_listed = !args->devices;
    for (size_t i = 0; args->devices && i < args->num_devices; i++)
        for (const struct object *whole = device; whole; whole = whole->parent)
            is_listed |= args->devices[i] == object_handle(whole);
    return is_listed && (call->objects[0]->program.source || binary_key_of(call->objects[0], device)) ? device : NULL;
}

// At once, since the headers that the source includes may be gone or changed by the first launch.
void checked_programs_build(const struct call *call) {
    struct object *program = call->objects[0];
    for (size_t i = 0; program->context && i < program->context->held_count; i++)
        if (device_built_for(call, i))
            build(program, device_built_for(call, i));
}

void checked_programs_drop_builds(const struct call *call, uint32_t first, uint32_t last) {
    const struct object *program = call->objects[0];
    for (size_t i = 0; program->context && i < program->context->held_count; i++)
        if (device_built_for(call, i))
            drop_builds(program, device_built_for(call, i), first, last);
}
