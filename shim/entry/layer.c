// The loader's layer interface.
#include "entry/intercept.h"
#include "entry/layer_offer.h"

#include <string.h>

static bool is_layer;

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
    layer_stop_offering();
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
