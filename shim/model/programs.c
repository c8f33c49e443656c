#include "model/programs.h"

#include "base/arena.h"
#include "model/kernels.h"
#include "model/recipes.h"

char *join_sources(const struct call *call) {
    const __auto_type args = &call->args.clCreateProgramWithSource;
    size_t total = 0;
    for (cl_uint i = 0; i < args->count; i++)
        total += args->lengths && args->lengths[i] ? args->lengths[i] : strlen(args->strings[i]);
    char *source = arena_allocate(total + 1), *end = source;
    for (cl_uint i = 0; i < args->count; i++) {
        size_t limit = args->lengths && args->lengths[i] ? args->lengths[i] : SIZE_MAX / 2;
        end = mempcpy(end, args->strings[i], strnlen(args->strings[i], limit));
    }
    return source;
}

struct object *program_created(struct call *call) {
    struct object *program = object_create(OBJECT_PROGRAM, (void *)call->result, call->objects[0], NULL, call->site);
    if (call->function == FN_clCreateProgramWithSource) {
        char *source = program->program.source = join_sources(call);
        program->program.is_empty = !source[strspn(source, " \t\r\n")];
    }
    return program;
}

static const struct object *whole_device(const struct object *device) {
    while (device->parent)
        device = device->parent;
    return device;
}

// Some drivers build a device's code for all of its sub-devices.
static uint64_t device_bits(const struct object *context, const struct object *device) {
    uint64_t bits = 0;
    for (size_t i = 0; context && device && i < context->held_count; i++)
        bits |= (uint64_t)(whole_device(context->held[i]) == whole_device(device)) << smaller(i, 63);
    return bits;
}

static uint64_t devices_of_build(const struct call *call) {
    const __auto_type args = &call->args.clBuildProgram;
    uint64_t bits = args->devices ? 0 : UINT64_MAX;
    for (size_t i = 0; args->devices && i < args->num_devices; i++)
        bits |= device_bits(call_context(call), object_find(args->devices[i]));
    return bits;
}

bool program_was_never_built_for(const struct object *program, const struct object *device) {
    uint64_t bits = program->program.devices ? device_bits(program->context, device) : 0;
    return bits && !(bits & program->program.devices);
}

static void note_build(struct object *program, const char *options, struct recipe *recipes, struct site *site) {
    program->program.built = site;
    arena_free(program->program.options);
    program->program.options = options ? arena_copy_string(options) : NULL;
    program->program.builds++;
    program->program.was_built = true;
    program->program.build_is_checked = program->program.build_failed = false;
    program_add_recipes(program, recipes);
}

struct object *program_linked(cl_program handle, struct object *context, struct site *site, const char *options,
                              struct recipe **recipes) {
    struct object *program = object_create(OBJECT_PROGRAM, handle, context, NULL, site);
    note_build(program, options, *recipes, site);
    *recipes = NULL;
    return program;
}

void program_discarded(struct object *program) {
    for (struct signature *signature = program->program.signatures, *next; signature; signature = next) {
        next = signature->next;
        arena_free(signature);
    }
    recipes_free(program->program.recipes);
    arena_free(program->program.source);
    arena_free(program->program.options);
}

void program_before_build(struct call *call) {
    struct object *program = call->objects[0];
    call->recipes = recipes_for_call(call);
    if (call->function == FN_clLinkProgram || !program)
        return;
    call->before_build = arena_copy(&program->program, sizeof program->program);
    program->program.options = NULL;
    note_build(program, call->args.clBuildProgram.options, call->recipes, call->site);
    program->program.devices |= devices_of_build(call);
    call->recipes = NULL;
}

void program_after_build(struct call *call) {
    struct program *before = call->before_build;
    if (call->function == FN_clLinkProgram && call->result && !call->created)
        call->created = program_linked((cl_program)call->result, call->objects[0], call->site,
                                       call->args.clLinkProgram.options, &call->recipes);
    if (call->function == FN_clLinkProgram && call->created)
        call->created->program.devices = devices_of_build(call);
    recipes_free(call->recipes);
    if (!before)
        return;
    struct program *program = &call->objects[0]->program;
    program_settle_recipes(call->objects[0], before->builds + 1, call_began_build(call));
    if (call_began_build(call)) {
        arena_free(before->options);
    } else {
        arena_free(program->options);
        before->signatures = program->signatures;
        before->recipes = program->recipes;
        *program = *before;
    }
    arena_free(before);
}

cl_build_status program_build_status(const struct object *program, const struct object *device) {
    cl_build_status status = CL_BUILD_NONE;
    DRIVER_ASK(clGetProgramBuildInfo, &status, object_handle(program), object_handle(device), CL_PROGRAM_BUILD_STATUS);
    return status;
}

struct object *program_first_built_device(const struct object *program) {
    const struct object *context = program->context;
    for (size_t i = 0; context && i < context->held_count; i++)
        if (context->held_count == 1 || program_build_status(program, context->held[i]) == CL_BUILD_SUCCESS)
            return context->held[i];
    return NULL;
}
