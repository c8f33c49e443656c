// Preloaded behind clsan, this does on demand what real drivers will not. Each FAKE_ variable turns on one failure.
#include "api/opencl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { SMALL_MEMORY = 256 << 20, PIECE = 2 << 20 };

static context_notify notify;
static void *notify_data;

void fake_notify(const char *message) {
    if (notify)
        notify(message, NULL, 0, notify_data);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           context_notify callback, void *data, cl_int *status) {
    notify = callback;
    notify_data = data;
    return REAL(clCreateContext)(properties, count, devices, callback, data, status);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *size) {
    cl_int status = REAL(clGetDeviceInfo)(device, name, capacity, value, size);
    if ((getenv("FAKE_GPU") || getenv("FAKE_HASTY_GPU") || getenv("FAKE_SMALL_GPU")) && name == CL_DEVICE_TYPE && value)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (getenv("FAKE_SMALL_GPU") && name == CL_DEVICE_GLOBAL_MEM_SIZE && value)
        *(cl_ulong *)value = SMALL_MEMORY;
    return status;
}

// A small GPU gives out its memory in large pieces, and never gets any back.
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *pointer, cl_int *status) {
    static size_t pieces;
    if (!getenv("FAKE_SMALL_GPU") || (pieces += (size + PIECE - 1) / PIECE) <= SMALL_MEMORY / PIECE)
        return REAL(clCreateBuffer)(context, flags, size, pointer, status);
    if (status)
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value, size_t *size) {
    cl_int status = REAL(clGetPlatformInfo)(platform, name, capacity, value, size);
    if (getenv("FAKE_FATAL_CALLBACKS") && name == CL_PLATFORM_NAME && value)
        snprintf(value, capacity, "NVIDIA CUDA");
    return status;
}

cl_int clSetEventCallback(cl_event event, cl_int status, event_callback callback, void *data) {
    if (getenv("FAKE_FATAL_CALLBACKS"))
        abort();
    return REAL(clSetEventCallback)(event, status, callback, data);
}

cl_int clFlush(cl_command_queue queue) {
    if (getenv("FAKE_CRASH"))
        *(volatile int *)NULL = 0; // NOLINT(clang-analyzer-core.NullDereference)
    return REAL(clFlush)(queue);
}

// A hasty GPU is slow to fill buffers, returns from clFinish at once, and gives the times of unfinished commands.
static cl_event fills_may_start;

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint count, const cl_event *waits, cl_event *event) {
    if (getenv("FAKE_HASTY_GPU") && !fills_may_start) {
        cl_context context;
        REAL(clGetMemObjectInfo)(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
        fills_may_start = REAL(clCreateUserEvent)(context, NULL);
        count = 1;
        waits = &fills_may_start;
    }
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, count, waits, event);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    if (fills_may_start)
        REAL(clSetUserEventStatus)(fills_may_start, CL_COMPLETE);
    return REAL(clWaitForEvents)(count, events);
}

cl_int clFinish(cl_command_queue queue) {
    cl_int status = getenv("FAKE_HASTY_GPU") ? CL_SUCCESS : REAL(clFinish)(queue);
    return getenv("FAKE_LOST_DEVICE") ? CL_INVALID_COMMAND_QUEUE : status;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity, void *value, size_t *size) {
    cl_int status = REAL(clGetEventProfilingInfo)(event, name, capacity, value, size);
    return getenv("FAKE_FAILED_COMMANDS") ? CL_PROFILING_INFO_NOT_AVAILABLE
           : getenv("FAKE_HASTY_GPU")     ? CL_SUCCESS
                                          : status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void *value, size_t *size) {
    cl_int status = REAL(clGetEventInfo)(event, name, capacity, value, size);
    if (getenv("FAKE_FAILED_COMMANDS") && name == CL_EVENT_COMMAND_EXECUTION_STATUS)
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return status;
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity, void *value,
                          size_t *size) {
    return getenv("FAKE_NO_SIGNATURES") ? CL_KERNEL_ARG_INFO_NOT_AVAILABLE
                                        : REAL(clGetKernelArgInfo)(kernel, index, name, capacity, value, size);
}

static cl_mem create_unseen(cl_context context, size_t size) {
    return REAL(clCreateBuffer)(context, 0, size, NULL, NULL);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    return strcmp(name, "clCreateBufferFAKE") == 0 ? (void *)create_unseen
                                                   : REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
}
