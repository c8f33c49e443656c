#include "model/kernels.h"

#include "base/arena.h"
#include "model/memory.h"
#include "model/signature.h"
#include "record/records.h"

static struct object *pin_as_argument(struct object *object) {
    if (object)
        object->argument_pins++;
    return object;
}

static void unpin_as_argument(struct object *object) {
    if (object && !--object->argument_pins && !object->pins)
        object_discard(object);
}

// An exchange, so that two threads that race to set one argument cannot both let go of its old object.
static struct object *exchange_object(struct argument *argument, struct object *object) {
    return __atomic_exchange_n(&argument->object, pin_as_argument(object), __ATOMIC_RELAXED);
}

static struct object *new_kernel(cl_kernel handle, struct object *program, struct signature *signature,
                                 struct site *site) {
    struct object *kernel = object_create(OBJECT_KERNEL, handle, program->context, program, site);
    kernel->kernel.signature = signature;
    // The spare room keeps two threads' kernels off one cache line.
    kernel->kernel.arguments = arena_allocate(signature->count * sizeof(struct argument) + CACHE_LINE);
    object_record(kernel);
    return kernel;
}

struct object *kernel_created(cl_kernel handle, struct object *program, const char *name, struct site *site) {
    return new_kernel(handle, program, signature_of(handle, program, name), site);
}

struct object *kernel_cloned(cl_kernel handle, const struct object *original, struct site *site) {
    struct object *clone = new_kernel(handle, original->parent, original->kernel.signature, site);
    clone->kernel.reaches_other_memory = original->kernel.reaches_other_memory;
    clone->kernel.has_unified_pointers = original->kernel.has_unified_pointers;
    for (size_t i = 0; i < original->kernel.signature->count; i++) {
        struct argument *argument = &clone->kernel.arguments[i];
        *argument = original->kernel.arguments[i];
        argument->thread = argument->displaced_thread = argument->earlier_thread = 0;
        pin_as_argument(argument->object);
        if (argument->long_value)
            argument->long_value = arena_copy(argument->long_value, argument->size);
    }
    return clone;
}

void kernel_destroyed(struct object *kernel) {
    for (size_t i = 0; i < kernel->kernel.signature->count; i++) {
        unpin_as_argument(kernel->kernel.arguments[i].object);
        arena_free(kernel->kernel.arguments[i].long_value);
        kernel->kernel.arguments[i] = (struct argument){0};
    }
}

void kernel_record(const struct object *kernel) {
    const struct signature *signature = kernel->kernel.signature;
    struct interned *names[1 + VALUE_LIST_LIMIT];
    names[0] = signature->name;
    size_t count = smaller(signature->count, VALUE_LIST_LIMIT);
    for (size_t i = 0; i < count; i++)
        names[1 + i] = signature->parameters[i].name;
    record_object(OBJECT_KERNEL, kernel->serial, names, 1 + count);
}

unsigned parameter_kinds(const struct kernel_parameter *parameter) {
    static const unsigned kinds[] = {
        [PARAMETER_BUFFER] = KIND(BUFFER),   [PARAMETER_IMAGE] = KIND(IMAGE), [PARAMETER_PIPE] = KIND(PIPE),
        [PARAMETER_SAMPLER] = KIND(SAMPLER), [PARAMETER_QUEUE] = KIND(QUEUE),
    };
    return kinds[parameter->kind];
}

static void take_value(struct argument *argument, const struct kernel_parameter *parameter, const void *value,
                       size_t size) {
    argument->size = size;
    if (!value) {
        argument->state = parameter->kind == PARAMETER_BUFFER ? ARGUMENT_POINTER : ARGUMENT_LOCAL;
        return;
    }
    argument->state = ARGUMENT_VALUE;
    memcpy(argument->bytes, value, smaller(size, sizeof argument->bytes));
    if (size > sizeof argument->bytes)
        argument->long_value = arena_copy(value, size);
    // A typedef can hide a sampler, and a binary hides everything, so a live handle is taken for one.
    if (size != sizeof(void *) || (parameter->kind == PARAMETER_VALUE && parameter->size))
        return;
    memcpy(&argument->pointer, value, size);
    struct object *object = object_find((void *)argument->pointer);
    unsigned kinds = KIND(SAMPLER) | KIND(QUEUE) | (parameter->kind == PARAMETER_VALUE ? 0 : MEMORY_KINDS);
    if (object && !object->destroyed && kinds >> object->kind & 1) {
        argument->state = ARGUMENT_OBJECT;
        argument->object = object;
    } else if (parameter_kinds(parameter)) {
        argument->state = ARGUMENT_POINTER;
    }
}

void kernel_argument_set(const struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    const __auto_type args = &call->args.clSetKernelArg;
    if (args->arg_index >= kernel->signature->count)
        return;
    struct argument *argument = &kernel->arguments[args->arg_index];
    if (call->status != CL_SUCCESS) {
        if (argument->state == ARGUMENT_UNSET)
            argument->state = ARGUMENT_FAILED;
        return;
    }
    struct argument set = {0};
    if (call->function == FN_clSetKernelArg) {
        take_value(&set, &kernel->signature->parameters[args->arg_index], args->arg_value, args->arg_size);
    } else {
        set.state = ARGUMENT_POINTER;
        set.pointer = (uintptr_t)call->args.clSetKernelArgSVMPointer.arg_value;
        set.object = shared_allocation_at(set.pointer);
        call->kernel->kernel.has_unified_pointers |= call->function == FN_clSetKernelArgMemPointerINTEL;
    }
    bool differs = argument->pointer != set.pointer || memcmp(argument->bytes, set.bytes, sizeof set.bytes) != 0;
    set.displaced_thread = argument->displaced_thread == this_thread->id ? 0 : argument->displaced_thread;
    set.earlier_thread = argument->earlier_thread == this_thread->id ? 0 : argument->earlier_thread;
    if (differs && argument->thread != this_thread->id)
        *(argument->is_launched ? &set.earlier_thread : &set.displaced_thread) = argument->thread;
    set.thread = this_thread->id;
    unpin_as_argument(exchange_object(argument, set.object));
    arena_free(argument->long_value);
    memcpy(argument, &set, offsetof(struct argument, object));
    object_offer_unlocked(call->kernel);
    object_offer_unlocked(set.object);
}

void kernel_argument_replace_unlocked(struct kernel *kernel, const union arguments *arguments, struct object *object) {
    const __auto_type args = &arguments->clSetKernelArg;
    struct argument *argument = &kernel->arguments[args->arg_index];
    if (object != argument->object) {
        struct object *old = exchange_object(argument, object);
        if (old)
            old->argument_pins--;
    }
    argument->size = args->arg_size;
    argument->pointer = object ? (uintptr_t)object_handle(object) : 0;
    argument->is_launched = false;
    // The usual sizes are constants, which need no call.
    if (args->arg_value && args->arg_size == sizeof(uint32_t))
        memcpy(argument->bytes, args->arg_value, sizeof(uint32_t));
    else if (args->arg_value)
        memcpy(argument->bytes, args->arg_value, args->arg_size);
}

void kernel_launched(struct object *kernel) {
    kernel->kernel.signature->launches++;
    for (size_t i = 0; i < kernel->kernel.signature->count; i++)
        if (kernel->kernel.arguments[i].thread == this_thread->id)
            kernel->kernel.arguments[i].is_launched = true;
}

struct argument_name argument_name(const struct signature *signature, size_t index) {
    struct argument_name name;
    struct text text = text_over(name.text, sizeof name.text);
    const struct kernel_parameter *parameter = &signature->parameters[index];
    text_add(&text, "argument %zu", index);
    if (*parameter->type->text) {
        bool is_pointer = parameter->kind == PARAMETER_BUFFER || parameter->kind == PARAMETER_LOCAL;
        const char *space = parameter->kind == PARAMETER_LOCAL ? "local "
                            : parameter->is_constant           ? "constant "
                                                               : "global ";
        text_add(&text, " (%s%.100s %.100s)", is_pointer ? space : "", parameter->type->text, parameter->name->text);
    }
    text_add(&text, " of kernel %s", signature->name->text);
    return name;
}
