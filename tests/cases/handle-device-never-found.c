// The search for an accelerator finds none, and the device id that it never wrote is used anyway.
// rules: invalid-handle
// expect: clCreateContext
#include "case.h"

int main(void) {
    cl_device_id chosen;
    memset(&chosen, 0x5a, sizeof chosen); // stands for whatever the stack held
    clGetPlatformIDs(1, &platform, NULL);
    cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &chosen, NULL);
#ifdef FIXED
    if (status == CL_DEVICE_NOT_FOUND)
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &chosen, NULL);
#endif
    context = clCreateContext(NULL, 1, &chosen, NULL, NULL, NULL); // <- here
    queue = clCreateCommandQueue(context, chosen, 0, &status);
    return teardown(status == CL_SUCCESS);
}
