// The functions by which a program limits its own address space, of which guard pages take a great deal.
#include "base/linker.h"
#include "base/lock.h"
#include "base/process.h"
#include "tools/guard/pages.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

EXPORTED int prlimit(pid_t pid, __rlimit_resource_t resource, const struct rlimit *limit, struct rlimit *previous) {
    int result = NEXT(prlimit)(pid, resource, limit, previous), saved_errno = errno;
    // A child of vfork shares this memory, but has limits of its own.
    if (result == 0 && limit && resource == RLIMIT_AS && getpid() == process.pid && !lock_is_mine()) {
        lock();
        blocks_fit_address_space();
        unlock();
    }
    errno = saved_errno;
    return result;
}

EXPORTED int prlimit64(pid_t pid, __rlimit_resource_t resource, const struct rlimit64 *limit,
                       struct rlimit64 *previous) {
    return prlimit(pid, resource, (const struct rlimit *)limit, (struct rlimit *)previous);
}

EXPORTED int setrlimit(__rlimit_resource_t resource, const struct rlimit *limit) {
    return prlimit(0, resource, limit, NULL);
}

EXPORTED int setrlimit64(__rlimit_resource_t resource, const struct rlimit64 *limit) {
    return prlimit(0, resource, (const struct rlimit *)limit, NULL);
}
