// Preloaded behind clsan, this does on demand what real drivers will not. Each FAKE_ variable turns on one failure.
#include "api/opencl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { SMALL_MEMORY = 256 << 20, PIECE = 2 << 20, ANY_SIZE_FLAG = 1 << 23 };

static context_notify notify;
static void *notify_data;

void fake_notify(const char *message) {
    if (notify)
        notify(message, NULL, 0, notify_data);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           context_notify callback, void *data, cl_int *status) {
    if (getenv("FAKE_NO_DEFAULT_PLATFORM") && !properties) {
        if (status)
            *status = CL_INVALID_PLATFORM;
        return NULL;
    }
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
    if (getenv("FAKE_SMALL_ALLOCATIONS") && name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && value)
        *(cl_ulong *)value = PIECE;
    if (getenv("FAKE_NO_SVM") && name == CL_DEVICE_SVM_CAPABILITIES && value)
        *(cl_device_svm_capabilities *)value = 0;
    if (getenv("FAKE_SYSTEM_SVM") && name == CL_DEVICE_SVM_CAPABILITIES && value)
        *(cl_device_svm_capabilities *)value |= CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
    return status;
}

// A small GPU gives out its memory in large pieces, and never gets any back.
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *pointer, cl_int *status) {
    static size_t pieces;
    flags &= ~(cl_mem_flags)ANY_SIZE_FLAG;
    if (flags & CL_MEM_EXT_HOST_PTR_QCOM)
        return REAL(clCreateBuffer)(context, flags & ~(cl_mem_flags)CL_MEM_EXT_HOST_PTR_QCOM, size,
                                    ((cl_mem_ion_host_ptr *)pointer)->ion_hostptr, status);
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
    if (getenv("FAKE_OPENCL_3_1") && name == CL_PLATFORM_NUMERIC_VERSION && value)
        *(cl_version *)value = CL_MAKE_VERSION(3, 1, 0);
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

// PoCL ends the process when it is asked for a queue on the device.
cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties, cl_int *status) {
    if (!properties || properties[0] != CL_QUEUE_PROPERTIES || !(properties[1] & CL_QUEUE_ON_DEVICE))
        return REAL(clCreateCommandQueueWithProperties)(context, device, properties, status);
    if (status)
        *status = CL_INVALID_VALUE;
    return NULL;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return REAL(clSetKernelArg)(kernel, index, getenv("FAKE_OPENCL_3_1") && !size ? sizeof(cl_mem) : size, value);
}

// NVIDIA's figure has a byte too many.
cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                                void *value, size_t *size) {
    cl_int status = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, capacity, value, size);
    if (getenv("FAKE_OVERSTATED_LOCAL_MEMORY") && name == CL_KERNEL_LOCAL_MEM_SIZE && value)
        ++*(cl_ulong *)value;
    return status;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint count, const cl_event *waits,
                              cl_event *event) {
    if (getenv("FAKE_NO_RESOURCES"))
        return CL_OUT_OF_RESOURCES;
    if (getenv("FAKE_NO_EMPTY_LAUNCHES") && !global[0])
        return CL_INVALID_GLOBAL_WORK_SIZE;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count, waits, event);
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return getenv("FAKE_NO_SVM") || getenv("FAKE_NO_RESOURCES") ? NULL
                                                                : REAL(clSVMAlloc)(context, flags, size, alignment);
}

void clSVMFree(cl_context context, void *pointer) {
    if (!getenv("FAKE_NO_SVM"))
        REAL(clSVMFree)(context, pointer);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
                          cl_uint count, const cl_event *waits, cl_event *event) {
    return getenv("FAKE_NO_SVM") ? CL_INVALID_OPERATION
                                 : REAL(clEnqueueSVMMemcpy)(queue, blocks, to, from, size, count, waits, event);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer) {
    return getenv("FAKE_NO_SVM") ? CL_INVALID_OPERATION : REAL(clSetKernelArgSVMPointer)(kernel, index, pointer);
}

static cl_int set_unified_pointer(cl_kernel kernel, cl_uint index, const void *pointer) {
    return REAL(clSetKernelArgSVMPointer)(kernel, index, pointer);
}

static cl_mem create_unseen(cl_context context, size_t size) {
    return REAL(clCreateBuffer)(context, 0, size, NULL, NULL);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    void *real = REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
    if (!real && strcmp(name, "clSetKernelArgMemPointerINTEL") == 0)
        return set_unified_pointer;
    return strcmp(name, "clCreateBufferFAKE") == 0 ? (void *)create_unseen : real;
}
