// Prints, for each kind of new buffer, whether its first and last words are NaN as a float and as a double.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "../cases/case.h"

#include <math.h>

static const char *verdict(const void *bytes) {
    float single;
    double wide;
    memcpy(&single, bytes, sizeof single);
    memcpy(&wide, bytes, sizeof wide);
    return isnan(single) && isnan(wide) ? "NaN" : "number";
}

// A map for writing shows the contents too, and is no mistake.
static void show_buffer(const char *name, cl_mem_flags flags, size_t size) {
    cl_mem buffer = clCreateBuffer(context, flags, size, NULL, NULL);
    char *bytes = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
    printf("%s: %s %s\n", name, verdict(bytes), verdict(bytes + size - sizeof(double)));
    memset(bytes, 0, size);
    clEnqueueUnmapMemObject(queue, buffer, bytes, 0, NULL, NULL);
    clFinish(queue);
    clReleaseMemObject(buffer);
}

int main(void) {
    setup();
    show_buffer("new", 0, 1000);
    show_buffer("reused", 0, 1000);
    show_buffer("pinned", CL_MEM_ALLOC_HOST_PTR | CL_MEM_READ_ONLY, 4096);
    show_buffer("largest", 0, 16 << 20);
    show_buffer("larger", 0, 40 << 20);
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, 64, 0, NULL, NULL);
    printf("shared: %s\n", verdict(shared));
    return teardown(1);
}
