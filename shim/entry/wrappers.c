// A wrapper for each row of the function table and each route.
#include "entry/intercept.h"
#include "entry/quick_argument.h"

#define DECLARATION(index, type, name, role) type name
#define WORD(index, type, name, role) (uint64_t) name,
#define WRAPPER(result, wrapper, function, route, ...) \
    result wrapper(MAP_LIST(DECLARATION, COMMA, __VA_ARGS__)) { \
        const uint64_t words[] = {MAP_LIST(WORD, NOTHING, __VA_ARGS__) 0}; \
        if (function == FN_clSetKernelArg && \
            set_argument_quickly(route, (const void *)words, __builtin_return_address(0))) \
            return (result)CL_SUCCESS; \
        return (result)intercept(function, route, words, __builtin_return_address(0)); \
    }

#define FUNCTION(result, name, kind, ...) \
    WRAPPER(result, name, FN_##name, ROUTE_EXPORT, __VA_ARGS__) \
    static WRAPPER(result, lookup_##name, FN_##name, ROUTE_LOOKUP, \
                   __VA_ARGS__) static WRAPPER(result, layer_##name, FN_##name, ROUTE_LAYER, __VA_ARGS__)
#include "api/core.def"
#undef FUNCTION

// Extension functions are not exported, so it takes an assertion to hold their rows to the headers.
#define FUNCTION(result, name, kind, ...) \
    static WRAPPER(result, extension_##name, FN_##name, ROUTE_EXTENSION, __VA_ARGS__) _Static_assert( \
        __builtin_types_compatible_p(__typeof__(name), __typeof__(extension_##name)), #name);
#include "api/core.def"
#include "api/extensions.def"
#undef FUNCTION

static void *const wrappers[FUNCTIONS][ROUTES] = {
#define FUNCTION(result, name, ...) \
    {[ROUTE_LOOKUP] = lookup_##name, [ROUTE_LAYER] = layer_##name, [ROUTE_EXTENSION] = extension_##name},
#include "api/core.def"
#undef FUNCTION
#define FUNCTION(result, name, ...) {[ROUTE_EXTENSION] = extension_##name},
#include "api/extensions.def"
#undef FUNCTION
};

void *wrapper_for(enum route route, enum function function) {
    return wrappers[function][route];
}
