// Linked into the library that runs under qemu-user, in the place of two things that Linux has and that lacks.
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define WRAPPER(name) __asm__("__wrap_" #name)
#define REAL(name) __asm__("__real_" #name)

enum { ARGUMENTS = 6, PIPE_ROOM = 4096 };

int real_clone(int (*function)(void *), void *stack, int flags, void *argument) REAL(__clone);
int clone_with_signal(int (*function)(void *), void *stack, int flags, void *argument) WRAPPER(__clone);
long real_syscall(long number, ...) REAL(syscall);
long syscall_or_stand_in(long number, ...) WRAPPER(syscall);

// It starts no child without an exit signal.
int clone_with_signal(int (*function)(void *), void *stack, int flags, void *argument) {
    return real_clone(function, stack, flags | SIGCHLD, argument);
}

// A write fails where its source cannot be read.
static long copy_through_pipe(char *into, const struct iovec *parts, long count) {
    int ends[2];
    long copied = 0, moved = 1;
    if (pipe(ends) != 0)
        return -1;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        for (size_t at = 0; at < part->iov_len && moved > 0; at += moved) {
            size_t left = part->iov_len - at;
            moved = real_syscall(SYS_write, ends[1], (char *)part->iov_base + at, left < PIPE_ROOM ? left : PIPE_ROOM);
            copied += moved > 0 ? real_syscall(SYS_read, ends[0], into + copied, moved) : 0;
        }
    }
    real_syscall(SYS_close, ends[0]);
    real_syscall(SYS_close, ends[1]);
    return copied;
}

long syscall_or_stand_in(long number, ...) {
    long words[ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < ARGUMENTS; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_process_vm_readv)
        return copy_through_pipe(((const struct iovec *)words[1])->iov_base, (const struct iovec *)words[3], words[4]);
    return real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
