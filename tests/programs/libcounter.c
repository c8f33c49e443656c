// Another tool that counts calls of clFinish, as a preload or as a layer.
#include "api/opencl.h"

#include <dlfcn.h>
#include <stdio.h>

static int calls;
static const cl_icd_dispatch *next;

static cl_int count_finish(cl_command_queue queue) {
    printf("finish %d\n", ++calls);
    return next ? next->clFinish(queue) : ((__typeof__(&clFinish))dlsym(RTLD_NEXT, "clFinish"))(queue);
}

cl_int clFinish(cl_command_queue queue) {
    return count_finish(queue);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void *value, size_t *size) {
    if (name != CL_LAYER_API_VERSION || capacity < sizeof(cl_layer_api_version) || size)
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count, const cl_icd_dispatch **own) {
    static const cl_icd_dispatch dispatch = {.clFinish = count_finish};
    (void)count;
    next = target;
    *own = &dispatch;
    *own_count = sizeof dispatch / sizeof(void *);
    return CL_SUCCESS;
}
