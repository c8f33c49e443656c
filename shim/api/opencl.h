// The Khronos headers, with every function that a loader exports declared.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS

#pragma GCC visibility push(default)
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>
#pragma GCC visibility pop

// cl_nv_create_buffer has no Khronos header.
cl_mem clCreateBufferNV(cl_context context, cl_mem_flags flags, cl_bitfield flags_nv, size_t size, void *host_ptr,
                        cl_int *errcode_ret);

// The types of the callbacks, named so that a row of the function table can mention them.
typedef void (*context_notify)(const char *message, const void *details, size_t size, void *user_data);
typedef void (*context_callback)(cl_context context, void *user_data);
typedef void (*memory_callback)(cl_mem memory, void *user_data);
typedef void (*program_callback)(cl_program program, void *user_data);
typedef void (*event_callback)(cl_event event, cl_int status, void *user_data);
typedef void (*svm_free_callback)(cl_command_queue queue, cl_uint count, void *pointers[], void *user_data);
typedef void (*native_kernel)(void *arguments);

#define MEM_ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)
#define MEM_HOST_ACCESS_FLAGS (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
#define MEM_NO_HOST_READS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
#define MEM_TAKES_HOST_POINTER (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)
#define MEM_HOST_POINTER_FLAGS (MEM_TAKES_HOST_POINTER | CL_MEM_ALLOC_HOST_PTR)
