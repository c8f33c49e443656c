// Calls OpenCL from inside a callback that runs inside the same function.
#include "../cases/case.h"

#include <stdatomic.h>

static atomic_int opened;

static void CL_CALLBACK open_next(cl_event event, cl_int status, void *next) {
    (void)event, (void)status;
    clSetUserEventStatus(next, CL_COMPLETE);
    opened++;
}

int main(void) {
    enum { DEPTH = 20 };
    cl_event events[DEPTH];
    setup();
    for (int i = 0; i < DEPTH; i++)
        events[i] = clCreateUserEvent(context, NULL);
    for (int i = 0; i + 1 < DEPTH; i++)
        clSetEventCallback(events[i], CL_COMPLETE, open_next, events[i + 1]);
    clSetUserEventStatus(events[0], CL_COMPLETE);
    for (int tries = 0; tries < 1000 && opened < DEPTH - 1; tries++)
        usleep(10000);
    return teardown(opened == DEPTH - 1);
}
