#include "describe/encoding.h"

#include "model/images.h"
#include "model/memory.h"
#include "record/values.h"

static void put_tag(struct encoder *out, enum value_tag tag) {
    if (LIKELY(out->at < out->end))
        *out->at++ = tag;
}

static void put_tagged(struct encoder *out, enum value_tag tag, uint64_t number) {
    uint8_t *at = out->at;
    if (LIKELY(out->end - at > LONGEST_NUMBER)) {
        *at = tag;
        out->at = write_number(at + 1, number);
    }
}

static inline void put_address(struct encoder *out, uint64_t address) {
    if (address)
        put_tagged(out, VALUE_ADDRESS, address);
    else
        put_tag(out, VALUE_NULL);
}

static inline void put_named(struct encoder *out, enum name_group group, uint64_t value) {
    put_tagged(out, VALUE_NAMED, group);
    put_number(out, value);
}

static inline void put_object(struct encoder *out, const struct object *object) {
    put_tagged(out, VALUE_OBJECT + object->kind, object->serial);
}

static void put_handle(struct encoder *out, uint64_t handle) {
    const struct object *object = object_find((void *)handle);
    if (object)
        put_object(out, object);
    else
        put_address(out, handle);
}

static inline void put_size(struct encoder *out, uint64_t size) {
    put_tagged(out, VALUE_NUMBER, size);
}

static inline void put_pointer(struct encoder *out, uint64_t address) {
    const struct object *shared = address ? shared_allocation_at(address) : NULL;
    if (shared && shared->memory.range.start == address)
        put_object(out, shared);
    else
        put_address(out, address);
}

static inline void put_list(struct encoder *out, const uint64_t *items, uint64_t count,
                            void (*put)(struct encoder *, uint64_t)) {
    put_tagged(out, VALUE_LIST, count);
    for (size_t i = 0; i < smaller(count, VALUE_LIST_LIMIT); i++)
        put(out, items[i]);
}

static void put_properties(struct encoder *out, const uint64_t *properties) {
    size_t count = 0;
    while (properties[count] && count < VALUE_LIST_LIMIT)
        count += 2;
    put_tagged(out, VALUE_LIST, count);
    for (size_t i = 0; i < count; i += 2) {
        put_named(out, NAMES_CONSTANT, properties[i]);
        if (properties[i] == CL_QUEUE_PROPERTIES)
            put_named(out, NAMES_QUEUE_FLAGS, properties[i + 1]);
        else if (properties[i] == CL_CONTEXT_PLATFORM)
            put_handle(out, properties[i + 1]);
        else
            put_size(out, properties[i + 1]);
    }
}

static void put_input(struct encoder *out, const struct call *call, int index, const void *input) {
    const char *name = call->row->parameters[index].name;
    if (strcmp(name, "format") == 0) {
        const cl_image_format *format = input;
        put_tagged(out, VALUE_LIST, 2);
        put_named(out, NAMES_CONSTANT, format->image_channel_order);
        put_named(out, NAMES_CONSTANT, format->image_channel_data_type);
    } else if (strcmp(name, "desc") == 0) {
        const cl_image_desc *description = input;
        struct image image = image_shape(description, 0);
        put_tagged(out, VALUE_LIST, 2);
        put_named(out, NAMES_CONSTANT, description->image_type);
        put_list(out, image.extent, COUNT_OF(image.extent), put_size);
    } else {
        put_address(out, (uintptr_t)input);
    }
}

static STAGE void put_pointed_to(struct encoder *out, const struct call *call, const struct parameter *parameter,
                                 int index) {
    const uint64_t *words = (const uint64_t *)call->args.words[index];
    switch (parameter->role) {
    case ROLE_HANDLES:
    case ROLE_WAIT_LIST:
        return put_list(out, words, call_count(call, index), put_handle);
    case ROLE_SIZES:
    case ROLE_WORK_SIZES:
        return put_list(out, words, call_count(call, index), put_size);
    case ROLE_STRING:
        put_tag(out, VALUE_STRING);
        return put_bytes(out, words, strnlen((const char *)words, VALUE_STRING_LIMIT));
    case ROLE_PROPERTIES:
        return put_properties(out, words);
    case ROLE_INPUT:
        return put_input(out, call, index, words);
    default:
        return put_address(out, (uintptr_t)words);
    }
}

static STAGE void put_parameter(struct encoder *out, const struct call *call, const struct parameter *parameter,
                                int index) {
    uint64_t word = call->args.words[index];
    switch (parameter->role) {
    case ROLE_NUMBER:
        // Most calls wait for nothing, and saying so would only be noise.
        return !word && parameter[1].role == ROLE_WAIT_LIST && !call->args.words[index + 1]
                   ? put_tag(out, VALUE_OMITTED)
                   : put_size(out, word);
    case ROLE_NAMED:
        return put_named(out, parameter->names, word);
    case ROLE_BLOCKING:
        return put_tagged(out, VALUE_BLOCKING, word);
    case ROLE_HANDLE:
        return LIKELY(call->objects[index]) ? put_object(out, call->objects[index]) : put_handle(out, word);
    case ROLE_ADDRESS:
        return put_pointer(out, word);
    case ROLE_CALLBACK:
        return put_address(out, word);
    case ROLE_STATUS_OUT:
        return put_tag(out, VALUE_OMITTED);
    default:
        if (!word &&
            (parameter->role == ROLE_EVENT_OUT || (parameter->role == ROLE_WAIT_LIST && !call_count(call, index))))
            return put_tag(out, VALUE_OMITTED);
        return call_array(call, index) ? put_pointed_to(out, call, parameter, index) : put_address(out, word);
    }
}

static void put_by_value(struct encoder *out, const struct argument *argument,
                         const struct kernel_parameter *parameter) {
    uint64_t bits = 0;
    size_t size = argument->size;
    memcpy(&bits, argument->bytes, smaller(size, sizeof bits));
    enum scalar scalar = size == parameter->size ? parameter->scalar : SCALAR_NONE;
    if (scalar == SCALAR_SIGNED) {
        unsigned unused_bits = 64 - 8 * size;
        put_tag(out, VALUE_SIGNED);
        put_signed(out, (int64_t)(bits << unused_bits) >> unused_bits);
    } else if (scalar != SCALAR_NONE) {
        put_tagged(out,
                   scalar == SCALAR_UNSIGNED ? VALUE_NUMBER
                   : size == sizeof(float)   ? VALUE_FLOAT
                                             : VALUE_DOUBLE,
                   bits);
    } else {
        put_tagged(out, VALUE_BYTES, size);
        put_bytes(out, argument->bytes, smaller(size, sizeof argument->bytes));
    }
}

static FLATTENED OUT_OF_LINE void put_kernel_arguments(struct encoder *out, const struct kernel *kernel) {
    put_tagged(out, VALUE_LIST, kernel->signature->count);
    for (size_t i = 0; i < smaller(kernel->signature->count, VALUE_LIST_LIMIT); i++) {
        const struct argument *argument = &kernel->arguments[i];
        if (argument->state == ARGUMENT_VALUE)
            put_by_value(out, argument, &kernel->signature->parameters[i]);
        else if (argument->state == ARGUMENT_LOCAL)
            put_tagged(out, VALUE_LOCAL, argument->size);
        else if (argument->state == ARGUMENT_OBJECT)
            put_object(out, argument->object);
        else if (argument->state == ARGUMENT_POINTER)
            put_pointer(out, argument->pointer);
        else
            put_tag(out, VALUE_UNSET);
    }
}

STAGE const struct encoder *call_arguments(struct call *call, const struct function_row *row) {
    struct encoder *out = &call->encoded;
    if (out->start)
        return out;
    *out = encoder_over(call->encoded_storage, sizeof call->encoded_storage);
    FOR_PARAMETERS(i, row, put_parameter(out, call, &row->parameters[i], i));
    if (call_is_launch(call, row))
        put_kernel_arguments(out, &call->kernel->kernel);
    return out;
}

STAGE void encode_results(struct encoder *out, const struct call *call, const struct function_row *row) {
    if (call->status == CL_SUCCESS && row->returns_pointer && row->kind == FUNCTION_ENQUEUE)
        put_address(out, call->result);
    if (call->created)
        return put_object(out, call->created);
    int list = row->roles.handles_out;
    if (list && call->status == CL_SUCCESS && call_array(call, list))
        put_list(out, call_array(call, list), smaller(call_count(call, list), call->outputs.count), put_handle);
}

void add_encoded_call(struct text *text, enum function function, const struct signature *signature, const void *bytes,
                      size_t size) {
    const struct function_row *row = &function_rows[function];
    const char *parameters[MAX_PARAMETERS], *kernel_parameters[VALUE_LIST_LIMIT];
    struct call_names names = {row->name, parameters, row->parameter_count, .kernel_parameters = kernel_parameters};
    for (size_t i = 0; i < row->parameter_count; i++)
        parameters[i] = row->parameters[i].name;
    if (signature) {
        names.kernel = signature->name->text;
        names.kernel_parameter_count = smaller(signature->count, VALUE_LIST_LIMIT);
        for (size_t i = 0; i < names.kernel_parameter_count; i++)
            kernel_parameters[i] = signature->parameters[i].name->text;
    }
    add_call(text, &names, decoder_over(bytes, size));
}
