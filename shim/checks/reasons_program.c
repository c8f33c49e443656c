// Conditions on programs and kernels.
#include "checks/reasons.h"

#include "model/kernels.h"

static size_t attached_kernels(const struct object *program) {
    size_t count = 0;
    for (const struct object *object = NULL; (object = object_next(object));)
        count += object->parent == program && !object->destroyed;
    return count;
}

static bool reason_in_pointer_list(struct text *why, const struct call *call, const char *name, size_t count) {
    const void *const *pointers = (const void *)call_array(call, parameter_named(call->row, name));
    const size_t *lengths = call->function == FN_clCreateProgramWithBinary ? CALL_POINTER(call, "lengths") : NULL;
    for (size_t i = 0; pointers && i < count; i++) {
        BECAUSE(!pointers[i], "%s[%zu] is NULL", name, i);
        BECAUSE(lengths && !lengths[i], "lengths[%zu] is 0", i);
    }
    return false;
}

static bool reason_in_build(struct text *why, const struct call *call) {
    const struct object *program = call->objects[0];
    BECAUSE(call->status == CL_INVALID_BUILD_OPTIONS || call->status == CL_INVALID_COMPILER_OPTIONS ||
                call->status == CL_INVALID_LINKER_OPTIONS,
            "the driver does not take the options \"%.512s\"",
            call->args.clBuildProgram.options ? call->args.clBuildProgram.options : "");
    BECAUSE(call->status == CL_COMPILER_NOT_AVAILABLE || call->status == CL_LINKER_NOT_AVAILABLE,
            "the device can only load binaries");
    BECAUSE(call->status == CL_LINK_PROGRAM_FAILURE,
            "the driver returned no program, so there is no log; is a function defined twice, or not at all?");
    if (call->status != CL_INVALID_OPERATION || !program)
        return false;
    BECAUSE(call->function == FN_clLinkProgram,
            "an input is not a compiled object or library for every device; use clCompileProgram first");
    BECAUSE(attached_kernels(program), "%s still has %zu kernel%s", object_name(program).text,
            attached_kernels(program), plural(attached_kernels(program)));
    BECAUSE(call->function == FN_clCompileProgram && !program->program.source, "%s has no source",
            object_name(program).text);
    BECAUSE(true, "an earlier build of %s has not finished, or it was not made from source or a binary",
            object_name(program).text);
}

static bool reason_in_argument(struct text *why, const struct call *call) {
    const struct signature *signature = call->kernel->kernel.signature;
    const __auto_type args = &call->args.clSetKernelArg;
    BECAUSE(args->arg_index >= signature->count, "arg_index is %u, and kernel %s has %zu argument%s, counted from 0",
            args->arg_index, signature->name->text, signature->count, plural(signature->count));
    BECAUSE(call->status == CL_INVALID_ARG_SIZE, "%zu bytes is not the size of %s", args->arg_size,
            argument_name(signature, args->arg_index).text);
    BECAUSE(true, "the value does not suit %s", argument_name(signature, args->arg_index).text);
}

bool reason_in_program(struct text *why, const struct call *call) {
    if (call->kernel && sets_argument(call->function))
        return reason_in_argument(why, call);
    if (call->row->kind == FUNCTION_BUILD && reason_in_build(why, call))
        return true;
    if (reason_in_pointer_list(why, call, "strings", CALL_WORD(call, "count")) ||
        reason_in_pointer_list(why, call, "binaries", CALL_WORD(call, "num_devices")))
        return true;
    const struct object *program = call->kernel ? call->kernel->parent : call->objects[0];
    if (call->status == CL_INVALID_PROGRAM_EXECUTABLE && program)
        BECAUSE(true, "%s has not been built%s", object_name(program).text,
                call->queue ? " for this queue's device" : "; call clBuildProgram first");
    BECAUSE(call->status == CL_INVALID_BINARY,
            "the binary is damaged, or is for another device or version of the driver");
    BECAUSE(call->status == CL_INVALID_KERNEL_DEFINITION,
            "the kernel's parameters differ between the devices that it was built for");
    BECAUSE(call->status == CL_INVALID_SPEC_ID, "the module has no specialization constant %lu",
            CALL_WORD(call, "spec_id"));
    BECAUSE(call->function == FN_clSetKernelExecInfo && call->status == CL_INVALID_VALUE,
            "the name, or the size of its value, is not one that the driver takes");
    cl_uint count = 0;
    if (call->function == FN_clCreateKernelsInProgram && program &&
        DRIVER(clCreateKernelsInProgram, object_handle(program), 0, NULL, &count) == CL_SUCCESS)
        BECAUSE(count > CALL_WORD(call, "num_kernels"), "the program has %u kernels, and there is room for %lu", count,
                CALL_WORD(call, "num_kernels"));
    return false;
}
