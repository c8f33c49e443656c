#include "device/probes.h"

#include "base/arena.h"
#include "base/text.h"
#include "model/kernels.h"
#include "model/programs.h"
#include "model/tokens.h"

// Builds a program of clsan's own beside the given one, and returns its kernel named `probe_`, or NULL.
static cl_kernel build_probe(const struct object *beside, const char *source, const char *options) {
    const struct object *device = program_first_built_device(beside);
    cl_program program =
        device ? DRIVER(clCreateProgramWithSource, object_handle(beside->context), 1, &source, NULL, NULL) : NULL;
    if (!program)
        return NULL;
    cl_device_id handle = object_handle(device);
    cl_kernel kernel = NULL;
    if (DRIVER(clBuildProgram, program, 1, &handle, options, NULL, NULL) == CL_SUCCESS)
        kernel = DRIVER(clCreateKernel, program, "probe_", NULL);
    DRIVER(clReleaseProgram, program);
    return kernel;
}

// Whether the source has "struct TYPE {", or a "} TYPE;" as a typedef ends.
static bool defines_struct(const char *source, const char *type) {
    const char *tag = strncmp(type, "struct ", 7) == 0 ? type + 7 : NULL;
    struct tokenizer tokenizer = tokenizer_over(source);
    while (skip_past_token(&tokenizer, tag ? tag : "}"))
        if (token_is(peek_token(tokenizer), tag ? "{" : type))
            return true;
    return false;
}

size_t program_struct_size(struct object *program, const char *type) {
    const struct program *own = &program->program;
    for (const struct signature *signature = own->signatures; signature; signature = signature->next)
        for (size_t i = 0; i < signature->count && !signature->is_outdated; i++)
            if (strcmp(signature->parameters[i].type->text, type) == 0)
                return signature->parameters[i].size;
    if (!own->source || !defines_struct(own->source, type))
        return 0;
    // No query gives an argument's size, but one gives a required group size, and that can be any constant.
    LOCAL_TEXT(probe, 512);
    text_add(&probe, "\n\n__kernel __attribute__((reqd_work_group_size(sizeof(%s), 1, 1))) void probe_(int x) {}\n",
             type);
    char *source = arena_join(own->source, probe.data), *options = arena_join("-w ", own->options ? own->options : "");
    cl_kernel kernel = build_probe(program, source, options);
    size_t group[3] = {0};
    if (kernel) {
        DRIVER_ASK(clGetKernelWorkGroupInfo, &group, kernel, object_handle(program_first_built_device(program)),
                   CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        DRIVER(clReleaseKernel, kernel);
    }
    arena_free(options);
    arena_free(source);
    return group[0];
}

// Drivers differ on whether they answer without the option, and PoCL does only if there are no options at all.
bool driver_gives_argument_info(const struct object *program) {
    bool has_options = program->program.options;
    signed char *known = &program->platform->as_platform.gives_argument_info[has_options];
    if (!*known) {
        cl_kernel kernel = build_probe(program, "__kernel void probe_(int x) {}", has_options ? "-w" : NULL);
        size_t size;
        *known =
            kernel && DRIVER(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, &size) != CL_SUCCESS ? -1 : 1;
        if (kernel)
            DRIVER(clReleaseKernel, kernel);
    }
    return *known > 0;
}
