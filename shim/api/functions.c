#include "api/functions.h"

#include <string.h>

// Each is a role, and perhaps more of a `struct parameter`.
#define ROLE_OF_NUMBER ROLE_NUMBER
#define ROLE_OF_NAMED(group) ROLE_NAMED, .names = NAMES_##group
#define ROLE_OF_BLOCKING ROLE_BLOCKING
#define ROLE_OF_ADDRESS ROLE_ADDRESS
#define ROLE_OF_CALLBACK ROLE_CALLBACK
#define ROLE_OF_HANDLE ROLE_HANDLE
#define ROLE_OF_OPTIONAL_HANDLE ROLE_HANDLE, .optional = true
#define ROLE_OF_BUFFER ROLE_HANDLE, .kinds = KIND(BUFFER)
#define ROLE_OF_IMAGE ROLE_HANDLE, .kinds = KIND(IMAGE)
#define ROLE_OF_HANDLES(distance) ROLE_HANDLES, .count_distance = (distance)
#define ROLE_OF_WAIT_LIST ROLE_WAIT_LIST, .count_distance = -1
#define ROLE_OF_STRING ROLE_STRING
#define ROLE_OF_PROPERTIES ROLE_PROPERTIES
#define ROLE_OF_SIZES(distance) ROLE_SIZES, .count_distance = (distance)
#define ROLE_OF_FIXED_SIZES(count) ROLE_SIZES, .fixed_count = (count), .element_size = sizeof(size_t)
#define ROLE_OF_WORK_SIZES(distance) ROLE_WORK_SIZES, .count_distance = (distance)
#define ROLE_OF_INPUT ROLE_INPUT, .fixed_count = 1
#define ROLE_OF_INPUTS(distance) ROLE_INPUT, .count_distance = (distance)
#define ROLE_OF_OUTPUT ROLE_OUTPUT, .fixed_count = 1
#define ROLE_OF_OUTPUTS(distance) ROLE_OUTPUT, .count_distance = (distance)
#define ROLE_OF_HANDLES_OUT(distance) ROLE_HANDLES_OUT, .count_distance = (distance)
#define ROLE_OF_EVENT_OUT ROLE_EVENT_OUT, .fixed_count = 1
#define ROLE_OF_STATUS_OUT ROLE_STATUS_OUT, .fixed_count = 1

// clang-format off
#define HANDLE_TYPE(type, kinds) type: (kinds), type *: (kinds), const type *: (kinds)
#define KINDS_OF(type) _Generic((type)0, \
    HANDLE_TYPE(cl_platform_id, KIND(PLATFORM)), HANDLE_TYPE(cl_device_id, KIND(DEVICE)), \
    HANDLE_TYPE(cl_context, KIND(CONTEXT)), HANDLE_TYPE(cl_command_queue, KIND(QUEUE)), \
    HANDLE_TYPE(cl_mem, MEMORY_KINDS), HANDLE_TYPE(cl_sampler, KIND(SAMPLER)), HANDLE_TYPE(cl_program, KIND(PROGRAM)), \
    HANDLE_TYPE(cl_kernel, KIND(KERNEL)), HANDLE_TYPE(cl_event, KIND(EVENT)), \
    HANDLE_TYPE(cl_command_buffer_khr, KIND(COMMAND_BUFFER)), default: 0)

// Whatever is not listed points to handles, pointers, sizes or properties, which are all words.
#define ELEMENT_SIZE_OF(type) _Generic((type)0, \
    void *: 1, const void *: 1, const char *: 1, cl_int *: sizeof(cl_int), cl_uint *: sizeof(cl_uint), \
    const cl_image_desc *: sizeof(cl_image_desc), cl_image_format *: sizeof(cl_image_format), \
    const cl_image_format *: sizeof(cl_image_format), default: sizeof(uint64_t))
// clang-format on

// A role may narrow what the type alone says.
#pragma GCC diagnostic ignored "-Woverride-init"

#define PARAMETER(index, type, parameter, use) \
    {.name = #parameter, .kinds = KINDS_OF(type), .element_size = ELEMENT_SIZE_OF(type), .role = ROLE_OF_##use},
#define FUNCTION(result, name, kind, ...) \
    static const struct parameter name##_parameters[] = {MAP_LIST(PARAMETER, NOTHING, __VA_ARGS__){0}};
#include "api/core.def"
#include "api/extensions.def"
#undef FUNCTION

// The compiler works out each row's `roles`, from a term for each parameter.
#define FIRST(first, ...) first
#define IS_AMONG(roles, ...) ((roles) >> FIRST(__VA_ARGS__) & 1)
#define LISTS (1 << ROLE_HANDLES | 1 << ROLE_WAIT_LIST)
#define HANDLE_BIT(index, type, name, use) | IS_AMONG(1 << ROLE_HANDLE, ROLE_OF_##use) << (index)
#define HANDLE_LIST_BIT(index, type, name, use) | IS_AMONG(LISTS | 1 << ROLE_PROPERTIES, ROLE_OF_##use) << (index)
#define POINTER_BIT(index, type, name, use) | IS_AMONG(~0U << ROLE_HANDLES, ROLE_OF_##use) << (index)
#define IF_BLOCKING(index, type, name, use) | IS_AMONG(1 << ROLE_BLOCKING, ROLE_OF_##use) * (index)
#define IF_WAITS(index, type, name, use) | (KINDS_OF(type) == KIND(EVENT) && IS_AMONG(LISTS, ROLE_OF_##use)) * (index)
#define IF_EVENT_OUT(index, type, name, use) | IS_AMONG(1 << ROLE_EVENT_OUT, ROLE_OF_##use) * (index)
#define IF_STATUS_OUT(index, type, name, use) | IS_AMONG(1 << ROLE_STATUS_OUT, ROLE_OF_##use) * (index)
#define IF_HANDLES_OUT(index, type, name, use) | IS_AMONG(1 << ROLE_HANDLES_OUT, ROLE_OF_##use) * (index)
#define IF_CALLBACK(index, type, name, use) | IS_AMONG(1 << ROLE_CALLBACK, ROLE_OF_##use) * (index)
#define ALL(term, ...) (0 MAP_LIST(term, NOTHING, __VA_ARGS__))

const struct function_row function_rows[FUNCTIONS] = {
#define FUNCTION(result, api_name, function_kind, ...) \
    {.name = #api_name, \
     .function = FN_##api_name, \
     .kind = FUNCTION_##function_kind, \
     .result_kinds = KINDS_OF(result *), \
     .returns_status = __builtin_types_compatible_p(result, cl_int), \
     .returns_pointer = __builtin_types_compatible_p(result, void *), \
     .parameter_count = COUNT_OF(api_name##_parameters) - 1, \
     .roles.handles = ALL(HANDLE_BIT, __VA_ARGS__), \
     .roles.handle_lists = ALL(HANDLE_LIST_BIT, __VA_ARGS__), \
     .roles.pointers = ALL(POINTER_BIT, __VA_ARGS__), \
     .roles.blocking = ALL(IF_BLOCKING, __VA_ARGS__), \
     .roles.waits = ALL(IF_WAITS, __VA_ARGS__), \
     .roles.event_out = ALL(IF_EVENT_OUT, __VA_ARGS__), \
     .roles.status_out = ALL(IF_STATUS_OUT, __VA_ARGS__), \
     .roles.handles_out = ALL(IF_HANDLES_OUT, __VA_ARGS__), \
     .roles.callback = ALL(IF_CALLBACK, __VA_ARGS__), \
     .parameters = api_name##_parameters},
#include "api/core.def"
#include "api/extensions.def"
#undef FUNCTION
};

enum function function_named(const char *name) {
    enum function function = 0;
    while (function < FUNCTIONS && strcmp(function_rows[function].name, name) != 0)
        function++;
    return function;
}

STAGE int parameter_named(const struct function_row *row, const char *name) {
    FOR_PARAMETERS(i, row, if (strcmp(row->parameters[i].name, name) == 0) return i);
    return NO_PARAMETER;
}
