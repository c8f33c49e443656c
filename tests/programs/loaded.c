// loaded ROUTE LIBRARY: loads OpenCL at run time, waits twice, makes one mistake and unloads it, all twice over.
// The route is dlsym, dlvsym (which no hook sees, like a loader that is linked statically) or deepbind.
#include "api/opencl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *library;
static const char *route;

static void *find(const char *name) {
    return strcmp(route, "dlvsym") == 0 ? dlvsym(library, name, "OPENCL_1.0") : dlsym(library, name);
}

#define CALL(name) ((__typeof__(&name))find(#name))

static void use_opencl(void) {
    cl_platform_id platform;
    cl_device_id device;
    CALL(clGetPlatformIDs)(1, &platform, NULL);
    CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CALL(clCreateCommandQueue)(context, device, 0, NULL);
    CALL(clFinish)(queue);
    CALL(clFinish)((cl_command_queue)context);
    CALL(clReleaseCommandQueue)(queue);
    CALL(clReleaseContext)(context);
}

int main(int count, char **arguments) {
    if (count != 3)
        return EXIT_FAILURE;
    route = arguments[1];
    printf("%s\n", dlsym(RTLD_DEFAULT, "clGetPlatformIDs") ? "present" : "absent");
    for (int round = 0; round < 2; round++) {
        library = dlopen(arguments[2], RTLD_NOW | (strcmp(route, "deepbind") == 0 ? RTLD_DEEPBIND : 0));
        if (!library)
            return EXIT_FAILURE;
        if (find("clFinish") && !strstr(arguments[2], "libplugin"))
            use_opencl();
        dlclose(library);
    }
    printf("%s\n", getenv("OPENCL_LAYERS") ? "layers" : "no layers");
    return EXIT_SUCCESS;
}
