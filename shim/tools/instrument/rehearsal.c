// A checked kernel that PoCL gets wrong may crash or never end, and so may one that outgrows its threads' stacks. So
// there it is first run in another process.
#include "base/helper.h"
#include "base/linker.h"
#include "base/process.h"
#include "base/rehearsal_format.h"
#include "device/readback.h"
#include "tools/instrument/shadows.h"

#include <unistd.h>

#define MOST_SENT (128 * MIB)

struct script {
    const struct checked_program *checked;
    uint8_t *bytes;
    size_t size, capacity;
};

// Returns the room for its bytes, which are copied there if they are given.
static void *add_step(struct script *script, enum step_kind kind, uint64_t number, const void *bytes, size_t stored) {
    size_t needed = script->size + sizeof(struct step) + stored;
    if (needed > script->capacity)
        script->bytes =
            arena_grow(script->bytes, script->size, script->capacity = needed + larger(script->size, 64 * KIB));
    uint8_t *room = mempcpy(script->bytes + script->size, &(struct step){kind, number, stored}, sizeof(struct step));
    script->size = needed;
    return bytes ? memcpy(room, bytes, stored) : room;
}

static void add_text(struct script *script, enum step_kind kind, uint64_t number, const char *text) {
    add_step(script, kind, number, text, strlen(text) + 1);
}

bool script_add_value(struct script *script, size_t size, const void *value) {
    return add_step(script, STEP_VALUE, size, value, value ? size : 0);
}

bool script_add_buffer(struct script *script, cl_mem buffer) {
    size_t size = 0;
    return DRIVER_ASK(clGetMemObjectInfo, &size, buffer, CL_MEM_SIZE) && add_step(script, STEP_BUFFER, size, NULL, 0);
}

// Its pixels are left out.
static bool add_image(struct script *script, const struct object *object) {
    const struct image *image = &object->memory.image;
    cl_mem handle = object_handle(object);
    struct {
        cl_image_format format;
        cl_image_desc shape;
    } both = {
        .shape = {.image_width = image->extent[0], .image_height = image->extent[1], .image_depth = image->extent[2]}};
    bool is_known = DRIVER_ASK(clGetImageInfo, &both.format, handle, CL_IMAGE_FORMAT) &&
                    DRIVER_ASK(clGetImageInfo, &both.shape.image_array_size, handle, CL_IMAGE_ARRAY_SIZE) &&
                    DRIVER_ASK(clGetMemObjectInfo, &both.shape.image_type, handle, CL_MEM_TYPE);
    size_t size = image->pixel_size * image->extent[0] * image->extent[1] * image->extent[2];
    return is_known && size && add_step(script, STEP_IMAGE, size, &both, sizeof both);
}

bool script_add_object(struct script *script, const struct object *object) {
    if (object->kind == OBJECT_SAMPLER)
        return add_step(script, STEP_SAMPLER, 0, NULL, 0);
    if (object->kind == OBJECT_IMAGE)
        return add_image(script, object);
    struct read_request request = {object->context, script->checked->device, .buffer = object_handle(object),
                                   .needs_copy = object->memory.flags & MEM_NO_HOST_READS, .size = object->memory.size};
    return object->kind == OBJECT_BUFFER && script->size + request.size <= MOST_SENT &&
           readback_now(&request, add_step(script, STEP_BUFFER, request.size, NULL, request.size));
}

static void add_program(struct script *script, const char *kernel_name) {
    const struct checked_program *checked = script->checked;
    add_text(script, STEP_DEVICE, 0, checked->device->device.name->text);
    for (const struct own_unit *unit = checked->units; unit < checked->units + checked->unit_count; unit++) {
        char *options = arena_join(unit->options, checked->added_options);
        add_text(script, STEP_OPTIONS, 0, options);
        add_text(script, STEP_SOURCE, !!checked->link_options, unit->source);
        arena_free(options);
    }
    if (checked->link_options)
        add_text(script, STEP_LINK, 0, checked->link_options);
    add_text(script, STEP_KERNEL, 0, kernel_name);
}

static bool add_surroundings(struct script *script) {
    const struct link_map *driver = linker_object_at(script->checked->device->platform->as_platform.dispatch);
    for (char **variable = environ; variable && *variable; variable++)
        if (!starts_with(*variable, "LD_PRELOAD="))
            add_text(script, STEP_VARIABLE, 0, *variable);
    if (driver)
        add_text(script, STEP_DRIVER, 0, driver->l_name);
    return driver;
}

static bool add_all_arguments(struct script *script, struct call *launch, const struct checked_kernel *kernel) {
    const struct checked_program *checked = script->checked;
    struct receiver to = {.script = script};
    struct launch_shadows *shadows =
        checked->variant == VARIANT_EXACT ? NULL : launch_shadows_for(launch, checked, kernel, true);
    cl_mem report = own_buffer(checked->program->context, 0, checked->report_size, NULL);
    bool has_all = report && (shadows || checked->variant == VARIANT_EXACT) &&
                   copy_arguments(launch->kernel, &to, NULL) &&
                   add_arguments(launch->kernel, kernel->passings, &to,
                                 (struct added_arguments){.report = report, .shadows = shadows});
    own_release_buffer(checked->program->context, report);
    launch_shadows_let_go(shadows);
    return has_all;
}

static const char *verdict_on(struct script *script, const struct work *work, const size_t *global) {
    size_t before = script->size, sizes[3][3] = {{0}};
    memcpy(sizes[0], work->offset, sizeof work->offset);
    memcpy(sizes[1], global, sizeof work->global);
    memcpy(sizes[2], work->local, work->has_local ? sizeof work->local : 0);
    add_step(script, STEP_LAUNCH, work->dimensions, sizes, sizeof sizes);
    char *reply = helper_run_with(REHEARSER, script->bytes, script->size);
    const char *verdict = intern(reply ? reply : "")->text;
    arena_free(reply);
    script->size = before;
    return verdict;
}

// One that has ended once is taken to do so again, with groups of that size.
static struct cache_entry entry_for(const struct script *script, size_t program_start, const struct work *work) {
    struct cache_entry entry = {process.cache_folder, "rehearsed", {{0}}};
    cache_key_add_string(&entry.key, script->checked->device->device.description->text);
    cache_key_add(&entry.key, script->bytes + program_start, script->size - program_start);
    cache_key_add(&entry.key, work->has_local ? work->local : work->global, sizeof work->local);
    return entry;
}

const char *rehearse(struct call *launch, const struct checked_program *checked, const struct checked_kernel *kernel) {
    const struct work *work = &launch->command->work;
    struct script script = {.checked = checked};
    bool has_driver = add_surroundings(&script);
    size_t program_start = script.size;
    add_program(&script, launch->kernel->kernel.signature->driver_name->text);
    struct cache_entry entry = entry_for(&script, program_start, work);
    char *known = cache_read(&entry, arena_allocate);
    const char *verdict = !known && has_driver && add_all_arguments(&script, launch, kernel)
                              ? verdict_on(&script, work, work->global)
                              : "";
    // A launch that is merely long ends if it is cut down to one group.
    if (strcmp(verdict, REHEARSAL_WENT_ON) == 0)
        verdict = verdict_on(&script, work, work->has_local ? work->local : (size_t[]){1, 1, 1});
    if (strcmp(verdict, REHEARSAL_ENDED) == 0)
        helper_write_to_cache(&entry, verdict);
    arena_free(known);
    arena_free(script.bytes);
    return strcmp(verdict, REHEARSAL_CRASHED) == 0 ? "its checked copy crashes when it is tried in another process; "
                                                     "use a smaller work-group, or another driver"
           : strcmp(verdict, REHEARSAL_STILL_COMPILING) == 0
               ? "the driver takes minutes to compile its checked copy; try another driver"
           : strcmp(verdict, REHEARSAL_WENT_ON) == 0
               ? "its checked copy does not end when it is tried in another process; try another driver"
               : NULL;
}
