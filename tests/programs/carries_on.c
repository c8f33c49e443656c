// A correct program that tries again when a call fails, and prints what it then sees.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "../cases/case.h"

#define INSIST(succeeds) require((succeeds) || (succeeds) ? CL_SUCCESS : CL_INVALID_VALUE)

enum { COUNT = 250, BYTES = COUNT * sizeof(int) };

static cl_mem filled_buffer(cl_mem_flags flags, int value) {
    cl_mem buffer;
    size_t size;
    INSIST(buffer = clCreateBuffer(context, flags, BYTES, NULL, NULL));
    INSIST(!clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, BYTES, 0, NULL, NULL));
    clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    printf("flags %lu, size %zu\n", flags, size);
    return buffer;
}

static void show_last(cl_mem buffer) {
    int value;
    INSIST((value = int_at(buffer, COUNT - 1)) != -1);
    printf("value %d\n", value);
}

static cl_kernel built_kernel(void) {
    const char *source = "kernel void add(global int *to, global int *from) { to[get_global_id(0)] += *from * BY; }";
    char options[64];
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    INSIST(!clBuildProgram(program, 0, NULL, "-DBY=2", NULL, NULL));
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL);
    printf("options %s\n", options);
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    clReleaseProgram(program);
    return kernel;
}

static void launch(cl_kernel kernel) {
    size_t items = COUNT;
    INSIST(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

int main(void) {
    cl_command_queue_properties properties;
    void *shared;
    open_device();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    INSIST(queue = clCreateCommandQueue(context, device, 0, NULL));
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    printf("properties %lu\n", properties);

    cl_kernel kernel = built_kernel();
    cl_mem to = filled_buffer(CL_MEM_READ_WRITE, 1), from = filled_buffer(CL_MEM_READ_ONLY, 3);
    clSetKernelArg(kernel, 0, sizeof to, &to);
    clSetKernelArg(kernel, 1, sizeof from, &from);
    launch(kernel);
    show_last(to);

    // A buffer whose release has failed still has its memory.
    cl_int status = clReleaseMemObject(to);
    cl_mem next = filled_buffer(CL_MEM_READ_WRITE, 5);
    require(status && (int_at(to, 0) != 7 || clReleaseMemObject(to)));
    show_last(next);

    INSIST(shared = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0));
    clSetKernelArgSVMPointer(kernel, 0, shared);
    launch(kernel);
    clFinish(queue);
    clSVMFree(context, shared);
    INSIST(!clReleaseMemObject(from));
    INSIST(!clReleaseMemObject(next));
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    INSIST(!clReleaseContext(context));
}
