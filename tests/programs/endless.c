// endless wait|sleep|unordered|behind: a quick kernel, and then one that never ends.
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "../cases/case.h"

#include <stdbool.h>

static void launch(cl_command_queue on, const char *name, size_t groups) {
    const char *source = "kernel void quick(global int *cells) { cells[1] = 1; }\n"
                         "kernel void endless(volatile global int *cells) { while (!cells[0]) cells[1]++; }\n";
    size_t one = 1;
    cl_mem cells = ramp_buffer(2);
    cl_kernel kernel = build_kernel(source, name);
    clSetKernelArg(kernel, 0, sizeof cells, &cells);
    require(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &groups, &one, 0, NULL, NULL));
    clFlush(on);
}

int main(int count, char **arguments) {
    const char *way = arguments[count - 1];
    setup();
    if (strcmp(way, "unordered") == 0)
        queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (strcmp(way, "behind") == 0) {
        launch(clCreateCommandQueue(context, device, 0, NULL), "endless", 1024);
        sleep(2);
        launch(queue, "quick", 1);
    } else {
        launch(queue, "quick", 1);
        launch(queue, "endless", 1);
    }
    fclose(fopen("launched", "w"));
    return strcmp(way, "sleep") == 0 ? pause() : clFinish(queue);
}
