#include "model/signature.h"

#include "base/arena.h"
#include "model/facts.h"
#include "model/programs.h"

#include <stdlib.h>

static const struct builtin_type {
    const char *name;
    size_t size;
    enum scalar scalar;
} builtin_types[] = {
    {"char", 1, SCALAR_SIGNED},     {"uchar", 1, SCALAR_UNSIGNED},  {"short", 2, SCALAR_SIGNED},
    {"ushort", 2, SCALAR_UNSIGNED}, {"int", 4, SCALAR_SIGNED},      {"uint", 4, SCALAR_UNSIGNED},
    {"long", 8, SCALAR_SIGNED},     {"ulong", 8, SCALAR_UNSIGNED},  {"half", 2, SCALAR_FLOATING},
    {"float", 4, SCALAR_FLOATING},  {"double", 8, SCALAR_FLOATING},
};

// `ending` is what has to follow the type's name: "" for a value, "*" for a pointer.
static void size_builtin_type(struct kernel_parameter *parameter, const char *ending) {
    for (const struct builtin_type *type = builtin_types; type < builtin_types + COUNT_OF(builtin_types); type++) {
        size_t length = strlen(type->name);
        if (strncmp(parameter->type->text, type->name, length) != 0)
            continue;
        char *rest;
        size_t lanes = strtoul(parameter->type->text + length, &rest, 10);
        // Other widths, such as float32 or int64, are names that programs define for themselves.
        bool is_vector = lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == 16;
        if (strcmp(rest, ending) != 0 || (lanes && !is_vector))
            continue;
        const char *name = intern_bytes(parameter->type->text, rest - parameter->type->text)->text;
        parameter->data_type = number_type(name, type->scalar, type->size, larger(lanes, 1));
        parameter->size = parameter->data_type->size;
        parameter->scalar = lanes || strcmp(type->name, "half") == 0 ? SCALAR_NONE : type->scalar;
    }
}

static struct interned *interned_answer(char *answer) {
    struct interned *string = intern(answer);
    arena_free(answer);
    return string;
}

// PoCL's macros put this before any name that a built-in function also has.
static struct interned *without_prefix(struct interned *name) {
    return strncmp(name->text, "_cl_", 4) == 0 ? intern(name->text + 4) : name;
}

static enum parameter_kind kind_of(const char *type, cl_kernel_arg_address_qualifier space,
                                   cl_kernel_arg_access_qualifier access, cl_kernel_arg_type_qualifier qualifiers) {
    if (qualifiers & CL_KERNEL_ARG_TYPE_PIPE)
        return PARAMETER_PIPE;
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return PARAMETER_LOCAL;
    if (strchr(type, '*'))
        return PARAMETER_BUFFER;
    if (access != CL_KERNEL_ARG_ACCESS_NONE && space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
        return PARAMETER_IMAGE;
    if (strcmp(type, "sampler_t") == 0)
        return PARAMETER_SAMPLER;
    if (strcmp(type, "queue_t") == 0)
        return PARAMETER_QUEUE;
    return space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? PARAMETER_VALUE : PARAMETER_UNKNOWN;
}

static struct kernel_parameter ask_about_parameter(cl_kernel handle, cl_uint index) {
    struct kernel_parameter parameter = {
        .name = intern(""), .type = intern(""), .scalar = SCALAR_NONE, .facts = NO_FACTS};
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    if (!DRIVER_ASK(clGetKernelArgInfo, &space, handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER))
        return parameter;
    DRIVER_ASK(clGetKernelArgInfo, &access, handle, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
    DRIVER_ASK(clGetKernelArgInfo, &qualifiers, handle, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
    parameter.name =
        without_prefix(interned_answer(DRIVER_ASK_STRING(clGetKernelArgInfo, handle, index, CL_KERNEL_ARG_NAME)));
    parameter.type = interned_answer(DRIVER_ASK_STRING(clGetKernelArgInfo, handle, index, CL_KERNEL_ARG_TYPE_NAME));
    if (!*parameter.type->text)
        return parameter;
    parameter.kind = kind_of(parameter.type->text, space, access, qualifiers);
    parameter.is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    if (parameter.kind == PARAMETER_IMAGE) {
        parameter.is_read_only = access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
        parameter.is_write_only = access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    } else {
        parameter.is_read_only = parameter.is_constant;
        parameter.is_const = qualifiers & CL_KERNEL_ARG_TYPE_CONST;
        size_builtin_type(&parameter, parameter.kind == PARAMETER_VALUE ? "" : "*");
    }
    return parameter;
}

struct signature *signature_of(cl_kernel handle, struct object *program, const char *given_name) {
    for (struct signature *known = program->program.signatures; known && given_name; known = known->next)
        if (known->build == program->program.builds && strcmp(known->driver_name->text, given_name) == 0)
            return known;
    struct interned *name = interned_answer(DRIVER_ASK_STRING(clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME));
    for (struct signature *known = program->program.signatures; known; known = known->next)
        if (known->driver_name == name && known->build == program->program.builds)
            return known;

    cl_uint count = 0;
    DRIVER_ASK(clGetKernelInfo, &count, handle, CL_KERNEL_NUM_ARGS);
    struct signature *signature = arena_allocate(sizeof *signature + count * sizeof(struct kernel_parameter));
    signature->name = without_prefix(name);
    signature->driver_name = name;
    signature->build = program->program.builds;
    signature->count = count;
    for (cl_uint i = 0; i < count; i++)
        signature->parameters[i] = ask_about_parameter(handle, i);
    signature_learn_facts(signature, program);
    struct object *device = program_first_built_device(program);
    if (device)
        DRIVER_ASK(clGetKernelWorkGroupInfo, &signature->static_local_memory, handle, object_handle(device),
                   CL_KERNEL_LOCAL_MEM_SIZE);
    signature->next = program->program.signatures;
    return program->program.signatures = signature;
}
