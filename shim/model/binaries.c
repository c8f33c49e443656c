#include "model/binaries.h"

#include "base/arena.h"
#include "base/cache.h"
#include "base/helper.h"
#include "base/process.h"
#include "call/answer.h"
#include "model/recipes.h"
#include "stack/python.h"

static struct cache_entry entry_for(const void *bytes, size_t size) {
    struct cache_entry entry = {process.cache_folder, "recipes", {{0}}};
    cache_key_add(&entry.key, bytes, size);
    return entry;
}

// PyOpenCL takes a binary from its cache only if the source, the options and the headers are as they were.
static struct recipe *recipe_from_pyopencl(struct object *device) {
    enum { LOADER, CALLER, FRAMES };
    enum { SOURCE = 1, OPTIONS };
    struct python_frame frames[FRAMES];
    if (python_frames(frames, FRAMES) < FRAMES ||
        strcmp(python_position(&frames[CALLER]).function->text, "create_built_program_from_source_cached") != 0)
        return NULL;
    char *source = python_parameter_text(&frames[CALLER], SOURCE);
    char *options = python_parameter_text(&frames[CALLER], OPTIONS);
    struct recipe *recipe = source && options ? recipe_of_source(device, source, options) : NULL;
    arena_free(source);
    arena_free(options);
    return recipe;
}

void binaries_loaded(const struct call *call) {
    const __auto_type args = &call->args.clCreateProgramWithBinary;
    for (size_t i = 0; call->created && i < args->num_devices; i++) {
        struct object *device = object_find(args->devices[i]);
        if (!device)
            continue;
        struct cache_entry entry = entry_for(args->binaries[i], args->lengths[i]);
        char *text = cache_read(&entry, arena_allocate);
        program_add_recipes(call->created, text ? recipe_recalled(device, text) : recipe_from_pyopencl(device));
    }
}

void binaries_saved(const struct call *call) {
    const struct object *program = call->objects[0];
    struct query query = call_query(call);
    if (query.name != CL_PROGRAM_BINARIES || !query.value || !program->context || program->program.is_replaced)
        return;
    size_t count = program->context->held_count, *sizes = arena_allocate(count * sizeof *sizes), listed = 0;
    cl_device_id *devices = arena_allocate(count * sizeof(cl_device_id));
    DRIVER(clGetProgramInfo, object_handle(program), CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
    DRIVER(clGetProgramInfo, object_handle(program), CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), devices,
           &listed);
    for (size_t i = 0; i < smaller(count, smaller(listed, query.capacity) / sizeof(void *)); i++) {
        const struct object *device = object_find(devices[i]);
        const void *bytes = ((void *const *)query.value)[i];
        const struct recipe *recipe = bytes && sizes[i] ? recipe_for(program, device, UINT32_MAX) : NULL;
        struct cache_entry entry = entry_for(bytes, recipe ? sizes[i] : 0);
        if (recipe)
            helper_write_to_cache(&entry, recipe->text);
    }
    arena_free(devices);
    arena_free(sizes);
}
