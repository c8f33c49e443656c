// retreats STEP...: cuts itself off from its surroundings once OpenCL is under way, and then makes one mistake.
#include "../cases/case.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>

enum { NOBODY = 65534 };

static int take_step(const char *step) {
    if (strcmp(step, "drop-root") == 0)
        return setuid(NOBODY);
    if (strcmp(step, "chroot") == 0)
        return chroot(".");
    if (strcmp(step, "namespaces") == 0)
        return unshare(CLONE_NEWNET | CLONE_NEWIPC);
    closefrom(0);
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
}

int main(int count, char **arguments) {
    setup();
    cl_mem cell = ramp_buffer(1);
    for (int i = 1; i < count; i++)
        require(take_step(arguments[i]));
    int_at(cell, 1);
    return 0;
}
