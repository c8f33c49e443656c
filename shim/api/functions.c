#include "api/functions.h"

#include <string.h>

#define ROLE_OF_NUMBER .role = ROLE_NUMBER
#define ROLE_OF_NAMED(group) .role = ROLE_NAMED, .names = NAMES_##group
#define ROLE_OF_BLOCKING .role = ROLE_BLOCKING
#define ROLE_OF_ADDRESS .role = ROLE_ADDRESS
#define ROLE_OF_CALLBACK .role = ROLE_CALLBACK
#define ROLE_OF_HANDLE .role = ROLE_HANDLE
#define ROLE_OF_OPTIONAL_HANDLE .role = ROLE_HANDLE, .optional = true
#define ROLE_OF_BUFFER .role = ROLE_HANDLE, .kinds = KIND(BUFFER)
#define ROLE_OF_IMAGE .role = ROLE_HANDLE, .kinds = KIND(IMAGE)
#define ROLE_OF_HANDLES(distance) .role = ROLE_HANDLES, .count_distance = (distance)
#define ROLE_OF_WAIT_LIST .role = ROLE_WAIT_LIST, .count_distance = -1
#define ROLE_OF_STRING .role = ROLE_STRING
#define ROLE_OF_PROPERTIES .role = ROLE_PROPERTIES
#define ROLE_OF_SIZES(distance) .role = ROLE_SIZES, .count_distance = (distance)
#define ROLE_OF_FIXED_SIZES(count) .role = ROLE_SIZES, .fixed_count = (count), .element_size = sizeof(size_t)
#define ROLE_OF_WORK_SIZES(distance) .role = ROLE_WORK_SIZES, .count_distance = (distance)
#define ROLE_OF_INPUT .role = ROLE_INPUT, .fixed_count = 1
#define ROLE_OF_INPUTS(distance) .role = ROLE_INPUT, .count_distance = (distance)
#define ROLE_OF_OUTPUT .role = ROLE_OUTPUT, .fixed_count = 1
#define ROLE_OF_OUTPUTS(distance) .role = ROLE_OUTPUT, .count_distance = (distance)
#define ROLE_OF_HANDLES_OUT(distance) .role = ROLE_HANDLES_OUT, .count_distance = (distance)
#define ROLE_OF_EVENT_OUT .role = ROLE_EVENT_OUT, .fixed_count = 1
#define ROLE_OF_STATUS_OUT .role = ROLE_STATUS_OUT, .fixed_count = 1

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

#define PARAMETER(type, parameter, role) \
    {.name = #parameter, .kinds = KINDS_OF(type), .element_size = ELEMENT_SIZE_OF(type), ROLE_OF_##role},
#define FUNCTION(result, name, kind, ...) \
    static const struct parameter name##_parameters[] = {EACH(PARAMETER, NOTHING, __VA_ARGS__){0}};
#include "api/core.def"
#include "api/extensions.def"
#undef FUNCTION

const struct function_row function_rows[FUNCTIONS] = {
#define FUNCTION(result, function, function_kind, ...) \
    {.name = #function, \
     .kind = FUNCTION_##function_kind, \
     .result_kinds = KINDS_OF(result *), \
     .returns_status = __builtin_types_compatible_p(result, cl_int), \
     .returns_pointer = __builtin_types_compatible_p(result, void *), \
     .parameter_count = COUNT_OF(function##_parameters) - 1, \
     .parameters = function##_parameters},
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

struct roles function_roles[FUNCTIONS];

static void index_parameter(struct roles *roles, const struct parameter *parameter, uint8_t index) {
    enum role role = parameter->role;
    bool is_list = role == ROLE_HANDLES || role == ROLE_WAIT_LIST;
    roles->handles |= (role == ROLE_HANDLE) << index;
    roles->handle_lists |= (is_list || role == ROLE_PROPERTIES) << index;
    roles->pointers |= (role > ROLE_HANDLE) << index;
    uint8_t *const singles[ROLES] = {[ROLE_BLOCKING] = &roles->blocking,
                                     [ROLE_EVENT_OUT] = &roles->event_out,
                                     [ROLE_STATUS_OUT] = &roles->status_out,
                                     [ROLE_HANDLES_OUT] = &roles->handles_out,
                                     [ROLE_CALLBACK] = &roles->callback};
    if (singles[role])
        *singles[role] = index;
    else if (is_list && parameter->kinds == KIND(EVENT))
        roles->waits = index;
}

void functions_index(void) {
    for (enum function function = 0; function < FUNCTIONS; function++)
        for (int i = 0; i < function_rows[function].parameter_count; i++)
            index_parameter(&function_roles[function], &function_rows[function].parameters[i], i);
}

int parameter_named(enum function function, const char *name) {
    const struct function_row *row = &function_rows[function];
    for (int i = 0; i < row->parameter_count; i++)
        if (strcmp(row->parameters[i].name, name) == 0)
            return i;
    return NO_PARAMETER;
}
