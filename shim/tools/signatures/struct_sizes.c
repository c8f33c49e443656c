#include "tools/signatures/struct_sizes.h"

#include "base/text.h"
#include "device/own.h"
#include "model/attachments.h"
#include "model/programs.h"
#include "model/tokens.h"

// One for each type that has been asked about.
struct known_size {
    struct attachment attachment;
    uint32_t build;
    const struct interned *type;
    size_t size;
};

static const struct attachment_kind known_size_kind = {sizeof(struct known_size)};

// Whether the source has "struct TYPE {", or a "} TYPE;" as a typedef ends.
static bool defines_struct(const char *source, const char *type) {
    const char *tag = strncmp(type, "struct ", 7) == 0 ? type + 7 : NULL;
    struct tokenizer tokenizer = tokenizer_over(source);
    while (skip_past_token(&tokenizer, tag ? tag : "}"))
        if (token_is(peek_token(tokenizer), tag ? "{" : type))
            return true;
    return false;
}

// No query gives an argument's size, but one gives a required group size, and that can be any constant.
static size_t ask_device(struct object *program, const char *type) {
    const struct program *own = &program->program;
    const struct object *device =
        own->source && defines_struct(own->source, type) ? program_first_built_device(program) : NULL;
    if (!device)
        return 0;
    LOCAL_TEXT(ending, 512);
    text_add(&ending, "\n\n__kernel __attribute__((reqd_work_group_size(sizeof(%s), 1, 1))) void probe_(int x) {}\n",
             type);
    char *source = arena_join(own->source, ending.data), *options = arena_join("-w ", own->options ? own->options : "");
    cl_program probe = own_program(program->context, device, source, options, NULL);
    cl_kernel kernel = probe ? DRIVER(clCreateKernel, probe, "probe_", NULL) : NULL;
    size_t group[3] = {0};
    if (kernel) {
        DRIVER_ASK(clGetKernelWorkGroupInfo, &group, kernel, object_handle(device), CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        DRIVER(clReleaseKernel, kernel);
    }
    own_release_program(program->context, probe);
    arena_free(options);
    arena_free(source);
    return group[0];
}

static size_t size_of(struct object *program, const struct interned *type) {
    for (const struct attachment *attachment = program->attachments; attachment; attachment = attachment->next) {
        const struct known_size *known = (const struct known_size *)attachment;
        if (attachment->kind == &known_size_kind && known->type == type && known->build == program->program.builds)
            return known->size;
    }
    struct known_size known = {.build = program->program.builds, .type = type, .size = ask_device(program, type->text)};
    attach(program, &known_size_kind, arena_copy(&known, sizeof known));
    return known.size;
}

void signature_learn_struct_sizes(struct signature *signature, struct object *program) {
    for (size_t i = 0; i < signature->count && signature->build == program->program.builds; i++) {
        struct kernel_parameter *parameter = &signature->parameters[i];
        size_t size = parameter->kind == PARAMETER_VALUE && !parameter->size ? size_of(program, parameter->type) : 0;
        if (size) {
            parameter->size = size;
            parameter->is_struct = true;
        }
    }
}
