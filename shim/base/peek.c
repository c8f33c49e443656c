#include "base/peek.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

size_t peek_some(void *into, const void *address, size_t size) {
    struct iovec local = {into, size}, remote = {(void *)address, size};
    // By thread id, because the process id stops working once the main thread has called pthread_exit.
    long copied = syscall(SYS_process_vm_readv, gettid(), &local, 1UL, &remote, 1UL, 0UL);
    return copied < 0 ? 0 : (size_t)copied;
}
