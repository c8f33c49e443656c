// Preloaded behind clsan, this rejects calls and says so. REJECT is what to object to, or the number of one call.
#include "api/opencl.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define REJECTION CL_OUT_OF_HOST_MEMORY

static const char *objection(void) {
    const char *setting = getenv("REJECT");
    return setting ? setting : "";
}

static bool objects_to(const char *reason) {
    return strcmp(objection(), reason) == 0;
}

static bool rejects(const char *function, bool has_reason, cl_int *status) {
    static _Atomic long calls;
    if (++calls != strtol(objection(), NULL, 10) && !has_reason)
        return false;
    fprintf(stderr, "rejected %s\n", function);
    if (status)
        *status = REJECTION;
    return true;
}

#define CREATE(name, has_reason, ...) return rejects(#name, has_reason, status) ? NULL : REAL(name)(__VA_ARGS__, status)
#define CALL(name, has_reason, ...) return rejects(#name, has_reason, NULL) ? REJECTION : REAL(name)(__VA_ARGS__)

// clsan knows that PoCL takes its option.
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void *value, size_t *size) {
    cl_int status = REAL(clGetPlatformInfo)(platform, name, capacity, value, size);
    if (name == CL_PLATFORM_NAME && value)
        snprintf(value, capacity, "Fussy");
    return status;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int *status) {
    CREATE(clCreateCommandQueue, objects_to("profiling") && flags & CL_QUEUE_PROFILING_ENABLE, context, device, flags);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity, void *value, size_t *size) {
    if (objects_to("haste"))
        usleep(200);
    return REAL(clGetEventProfilingInfo)(event, name, capacity, value, size);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      program_callback callback, void *data) {
    CALL(clBuildProgram, objects_to("option") && options && strstr(options, "arg-info"), program, count, devices,
         options, callback, data);
}

// The program's own buffers have 1,000 bytes.
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *pointer, cl_int *status) {
    CREATE(clCreateBuffer,
           (objects_to("pages") && size == 1000 && flags & CL_MEM_USE_HOST_PTR) ||
               (objects_to("padding") && size > 1000),
           context, flags, size, pointer);
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return rejects("clSVMAlloc", objects_to("padding") && size > 1000, NULL)
               ? NULL
               : REAL(clSVMAlloc)(context, flags, size, alignment);
}

// The program's own kernel has two parameters.
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint count, const cl_event *waits,
                              cl_event *event) {
    cl_uint parameters = 0;
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL);
    CALL(clEnqueueNDRangeKernel, objects_to("checks") && parameters > 2, queue, kernel, dimensions, offset, global,
         local, count, waits, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void *into, cl_uint count, const cl_event *waits, cl_event *event) {
    CALL(clEnqueueReadBuffer, objects_to("reads") && !blocks, queue, buffer, blocks, offset, size, into, count, waits,
         event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint count, const cl_event *waits, cl_event *event) {
    CALL(clEnqueueFillBuffer,
         (objects_to("canaries") && offset) || (objects_to("poison") && *(const char *)pattern == (char)0xfa), queue,
         buffer, pattern, pattern_size, offset, size, count, waits, event);
}

cl_int clReleaseMemObject(cl_mem memory) {
    CALL(clReleaseMemObject, false, memory);
}

cl_int clReleaseContext(cl_context context) {
    CALL(clReleaseContext, false, context);
}
