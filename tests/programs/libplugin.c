// A library that uses OpenCL from its constructor and its destructor, with one mistake.
#include "../cases/case.h"

static __attribute__((constructor)) void start(void) {
    setup();
    clFinish(queue);
    clFinish((cl_command_queue)context);
}

static __attribute__((destructor)) void stop(void) {
    teardown(1);
}
