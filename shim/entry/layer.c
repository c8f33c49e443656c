#include "entry/layer.h"

#include "base/arena.h"
#include "base/lock.h"
#include "base/process.h"
#include "entry/intercept.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE "OPENCL_LAYERS"

static char **offered_environment, **own_environment;
static bool is_layer;

// setenv could free the array under a thread that is reading it, so the offer is a copy, which is never freed.
static char **environment_with_layer(void) {
    const char *others = getenv(VARIABLE);
    size_t count = 0, size = sizeof VARIABLE + strlen(process.library) + (others ? strlen(others) : 0) + 2;
    while (environ && environ[count])
        count++;
    char **copy = arena_allocate((count + 2) * sizeof(char *)), **next = copy;
    struct text setting = text_over(arena_allocate(size), size);
    // The last layer listed is the first to be called.
    text_add(&setting, VARIABLE "=%s%s%s", others ? others : "", others ? ":" : "", process.library);
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], VARIABLE "=", sizeof VARIABLE) != 0)
            *next++ = environ[i];
    *next = setting.data;
    return copy;
}

void layer_offer(void) {
    process_inspect();
    lock();
    if (!is_layer && (!offered_environment || environ != offered_environment)) {
        own_environment = environ;
        environ = offered_environment = environment_with_layer();
    }
    unlock();
}

void layer_withdraw_offer(void) {
    lock();
    if (offered_environment && environ == offered_environment)
        environ = own_environment;
    offered_environment = NULL;
    unlock();
}

cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void *value, size_t *size) {
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    static const char layer_name[] = "clsan";
    size_t needed = name == CL_LAYER_NAME ? sizeof layer_name : sizeof version;
    if ((name != CL_LAYER_NAME && name != CL_LAYER_API_VERSION) || (value && capacity < needed))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, name == CL_LAYER_NAME ? (const void *)layer_name : &version, needed);
    if (size)
        *size = needed;
    return CL_SUCCESS;
}

static const size_t dispatch_slots[CORE_FUNCTIONS] = {
#define FUNCTION(result, name, ...) offsetof(cl_icd_dispatch, name) / sizeof(void *),
#include "api/core.def"
#undef FUNCTION
};

cl_int clInitLayer(cl_uint target_count, const cl_icd_dispatch *target, cl_uint *own_count,
                   const cl_icd_dispatch **own) {
    static void *dispatch[sizeof(cl_icd_dispatch) / sizeof(void *)];
    if (!target || !own_count || !own)
        return CL_INVALID_VALUE;
    // There is one set of wrappers, and it cannot stand in front of two loaders.
    if (__atomic_exchange_n(&is_layer, true, __ATOMIC_SEQ_CST))
        return CL_INVALID_OPERATION;
    layer_withdraw_offer();
    for (enum function function = 0; function < CORE_FUNCTIONS; function++) {
        size_t slot = dispatch_slots[function];
        if (slot < target_count) {
            driver_bind(ROUTE_LAYER, function, ((void *const *)target)[slot]);
            dispatch[slot] = wrapper_for(ROUTE_LAYER, function);
        }
    }
    driver_keep_loaded(__builtin_return_address(0));
    *own_count = COUNT_OF(dispatch);
    *own = (const cl_icd_dispatch *)dispatch;
    return CL_SUCCESS;
}

// What newer loaders call instead. Older headers do not declare it.
EXPORTED cl_int clInitLayerWithProperties(cl_uint target_count, const cl_icd_dispatch *target, cl_uint *own_count,
                                          const cl_icd_dispatch **own, const cl_properties *properties) {
    (void)properties;
    driver_keep_loaded(__builtin_return_address(0));
    return clInitLayer(target_count, target, own_count, own);
}
