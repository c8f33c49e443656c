#include "tools/capture/program.h"

#include "base/c_strings.h"
#include "base/fields.h"
#include "base/helper.h"
#include "model/attachments.h"
#include "model/recipes.h"

#include <math.h>

#define MAKEFILE \
    "# make run [DEVICE=number or name] [TIMES=count] [TOLERANCE=share]\n" \
    "CFLAGS ?= -O2 -g\nLDLIBS ?= -lOpenCL -lm\n\n" \
    "replay: main.c replay.h arrays.h\n\t$(CC) $(CFLAGS) $(LDFLAGS) main.c $(LDLIBS) -o $@\n\n" \
    ".PHONY: run\nrun: replay\n\t./replay '$(DEVICE)' '$(TIMES)' '$(TOLERANCE)'\n"

EMBEDDED_TEXT(replay_header, "tracer/replay/replay.h");
EMBEDDED_TEXT(arrays_header, "tracer/replay/arrays.h");

// Of a program: the rewriter's reply for a recipe.
struct sources {
    struct attachment attachment;
    uint64_t recipe;
    char reply[];
};

static const struct attachment_kind sources_kind = {sizeof(struct sources)};

// In arena memory, or NULL.
static char *sources_of(struct object *program, const struct recipe *recipe) {
    struct sources *known = attachment_of(program, &sources_kind);
    uint64_t serial = recipe->serial;
    if (known && known->recipe == serial)
        return arena_copy_string(known->reply);
    char *request = rewriter_request("files", recipe->device, "", 0, recipe->text),
         *reply = helper_run_with(REWRITER, request, strlen(request));
    arena_free(request);
    if (reply) {
        known = attach(program, &sources_kind, arena_allocate(sizeof *known + strlen(reply) + 1));
        known->recipe = serial;
        memcpy(known->reply, reply, strlen(reply));
    }
    return reply;
}

static bool add_text_file(struct folder *folder, const char *name, const char *text) {
    return folder_add(folder, name, text, strlen(text), strlen(text), NULL);
}

static void add_constant(struct text *text, uint64_t value) {
    text_add(text, ", %s", value_name(NAMES_CONSTANT, value).text);
}

static void add_memory(struct text *text, const struct kernel *kernel, size_t index, const struct saved_memory *saved) {
    const struct object *object = kernel->arguments[index].object;
    const struct image *image = &object->memory.image;
    cl_mem_flags access = object->memory.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    cl_mem_object_type type = 0;
    struct view own;
    view_of(kernel, index, &own);
    if (object->kind != OBJECT_IMAGE)
        return text_add(text, "buffer(\"%s\", %s, %lu, %lu);", saved->name,
                        value_name(NAMES_MEM_FLAGS, access && own.size == saved->view.size &&
                                                            !(saved->is_written && saved->view.memory != object)
                                                        ? access
                                                        : CL_MEM_READ_WRITE)
                            .text,
                        own.start - saved->view.start, own.size);
    DRIVER_ASK(clGetMemObjectInfo, &type, object_handle(object), CL_MEM_TYPE);
    text_add(text, "image(\"%s\"", saved->name);
    add_constant(text, type);
    add_constant(text, image->format.image_channel_order);
    add_constant(text, image->format.image_channel_data_type);
    text_add(text, ", %zu, %zu, %zu, %zu);", image->extent[0], image->extent[1], image->extent[2], image->pixel_size);
}

static void add_sampler(struct text *text, cl_sampler sampler) {
    cl_uint settings[3] = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        DRIVER_ASK(clGetSamplerInfo, &settings[i], sampler, CL_SAMPLER_NORMALIZED_COORDS + i);
    text_add(text, "sampler(%u", settings[0]);
    add_constant(text, settings[1]);
    add_constant(text, settings[2]);
    text_add(text, ");");
}

static void add_value_argument(struct text *text, const struct call *launch, size_t index) {
    const struct argument *argument = &launch->kernel->kernel.arguments[index];
    int64_t number;
    if (launch_integer(launch->command, index, &number) && number != INT64_MIN)
        return text_add(text, "integer(%ld, %zu);", number, argument->size);
    union {
        float single;
        double twice;
    } real;
    memcpy(&real, argument->bytes, sizeof real);
    double value = argument->size == sizeof(float) ? real.single : real.twice;
    // With enough digits to be exact. The point may be a locale's comma.
    if (launch->command->signature->parameters[index].scalar == SCALAR_FLOATING && isfinite(value)) {
        char *start = text->data + text->length;
        text_add(text, "real(%.*e", argument->size == sizeof(float) ? 8 : 16, value);
        *strchrnul(start, ',') = strchr(start, ',') ? '.' : '\0';
        return text_add(text, ", %zu);", argument->size);
    }
    text_add(text, "bytes(\"");
    for (size_t i = 0; i < argument->size; i++)
        text_add(text, "%02x", (argument->long_value ? argument->long_value : argument->bytes)[i]);
    text_add(text, "\");");
}

static const char *add_argument(struct text *text, const struct call *launch, size_t index,
                                const struct saved_memory *saved) {
    const struct kernel *kernel = &launch->kernel->kernel;
    const struct argument *argument = &kernel->arguments[index];
    text_add(text, "    ");
    if (saved)
        add_memory(text, kernel, index, saved);
    else if (argument->object && argument->object->kind == OBJECT_SAMPLER)
        add_sampler(text, object_handle(argument->object));
    else if (argument->state == ARGUMENT_LOCAL)
        text_add(text, "local_memory(%zu);", argument->size);
    else if (argument->state == ARGUMENT_VALUE)
        add_value_argument(text, launch, index);
    else if (argument->state == ARGUMENT_POINTER && !argument->pointer)
        text_add(text, "null_buffer();");
    else
        return "an argument is a pipe, a queue, an image of unknown shape, or a pointer into the host's own memory";
    if (kernel->signature->parameters[index].facts.uses & USE_HOLDS_POINTERS && kernel->reaches_other_memory)
        return "it follows pointers that are in its arguments";
    text_add(text, " // ");
    add_file_name(text, kernel->signature->parameters[index].name->text);
    text_add(text, "\n");
    return NULL;
}

static void add_expectation(struct text *text, const struct saved_memory *saved) {
    const struct view *view = &saved->view;
    text_add(text, "    expect(\"%s\", \"", saved->name);
    for (size_t i = 0; view->filled_lanes != UINT64_MAX && i < view->lanes * view->width; i++)
        text_add(text, view->filled_lanes >> i / view->width & 1 ? "x" : "-");
    text_add(text, "\");\n");
}

static void add_sizes(struct text *text, const char *function, const size_t *sizes) {
    text_add(text, "    %s(%zu, %zu, %zu);\n", function, sizes[0], sizes[1], sizes[2]);
}

static const char *add_main(struct text *text, const struct call *launch, uint64_t number, const char *builds,
                            struct saved_memory *const *of_arguments) {
    const struct signature *signature = launch->command->signature;
    const struct work *work = &launch->command->work;
    const char *reason = NULL;
    text_add(text, "// Launch %lu of kernel ", number);
    add_file_name(text, signature->name->text);
    text_add(text, ", as clsan captured it. `make run` exits with 0 if the outputs are the recorded ones.\n#include "
                   "\"replay.h\"\n\n"
                   "int main(int count, char **words) {\n    begin(count, words);\n    recorded_on(");
    add_c_string(text, launch->queue->queue.device->device.name->text);
    text_add(text, ");\n%s    kernel(", builds);
    add_c_string(text, signature->name->text);
    text_add(text, ");\n");
    for (size_t i = 0; i < signature->count && !reason; i++)
        reason = add_argument(text, launch, i, of_arguments[i]);
    for (size_t i = 0; i < signature->count; i++) {
        size_t first = 0;
        while (of_arguments[first] != of_arguments[i])
            first++;
        if (first == i && of_arguments[i] && of_arguments[i]->is_written)
            add_expectation(text, of_arguments[i]);
    }
    if (work->offset[0] | work->offset[1] | work->offset[2])
        add_sizes(text, "global_offset", work->offset);
    add_sizes(text, "global_size", work->global);
    if (work->has_local)
        add_sizes(text, "local_size", work->local);
    text_add(text, "    return launch(%u);\n}\n", work->dimensions);
    return reason;
}

static const char *write_files(struct folder *folder, char *fields, const struct call *launch, uint64_t number,
                               struct saved_memory *const *of_arguments) {
    const char *verdict = take_field(&fields), *builds = take_field(&fields);
    if (!builds || strcmp(verdict, "files") != 0)
        return builds ? intern(builds)->text : REWRITER " is missing or has failed; it needs clang and libclang";
    size_t room = 64 * KIB + strlen(builds) + KIB * launch->command->signature->count;
    struct text main = text_over(arena_allocate(room), room);
    const char *reason = add_main(&main, launch, number, builds, of_arguments);
    bool is_written = !reason && add_text_file(folder, "main.c", main.data) &&
                      add_text_file(folder, "Makefile", MAKEFILE) && add_text_file(folder, "replay.h", replay_header) &&
                      add_text_file(folder, "arrays.h", arrays_header);
    for (const char *name, *text; is_written && (name = take_field(&fields)) && (text = take_field(&fields));)
        is_written = add_text_file(folder, name, text);
    arena_free(main.data);
    return reason || is_written ? reason : "";
}

const char *write_program(struct folder *folder, const struct call *launch, uint64_t number,
                          struct saved_memory *const *of_arguments) {
    const struct recipe *recipe =
        recipe_for(launch->kernel->parent, launch->queue->queue.device, launch->command->signature->build);
    if (!recipe)
        return "its program came from IL, or from a binary that was not saved under clsan; if that is a cache, empty "
               "it";
    char *reply = sources_of(launch->kernel->parent, recipe);
    const char *reason = write_files(folder, reply, launch, number, of_arguments);
    arena_free(reply);
    return reason;
}
