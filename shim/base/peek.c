#include "base/peek.h"

#include <sys/syscall.h>
#include <unistd.h>

bool peek_parts(void *into, size_t size, const struct iovec *parts, size_t count) {
    // By thread id, because the process id stops working once the main thread has called pthread_exit.
    long copied = syscall(SYS_process_vm_readv, gettid(), &(struct iovec){into, size}, 1UL, parts, count, 0UL);
    return (copied < 0 ? 0 : (size_t)copied) == size;
}
