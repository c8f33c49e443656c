#include "runner/launch.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_MS = 2000 };

// posix_spawn cannot hand on an ignored SIGCHLD, which this process must not keep.
static pid_t start(char **command, const sigset_t *mask, sighandler_t on_child, int *error) {
    int channel[2];
    pid_t pid = pipe2(channel, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        give_up("cannot start %s: %s", command[0], strerror(errno));
    if (!pid) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(command[0], command);
        _exit(write(channel[1], &errno, sizeof errno) < 0);
    }
    close(channel[1]);
    if (read(channel[0], error, sizeof *error) != sizeof *error)
        *error = 0;
    close(channel[0]);
    return pid;
}

struct ended_program launch_and_wait(char **command, int64_t timeout_ms, void (*clean_up)(void)) {
    static const int awaited[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGABRT, SIGXCPU};
    sigset_t signals, mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    int error;
    struct ended_program program = {.pid = start(command, &mask, signal(SIGCHLD, SIG_DFL), &error)};
    if (error) {
        complain("cannot run %s: %s", command[0], strerror(error));
        clean_up();
        exit(error == ENOENT ? 127 : 126);
    }
    // A process that uses OpenCL reports its own timeout and ends. Any other is asked to, and then made to.
    uint64_t deadline = timeout_ms ? now_ns() + (timeout_ms + GRACE_MS) * 1000000 : UINT64_MAX;
    for (siginfo_t info; waitpid(program.pid, &program.wait_status, WNOHANG) == 0;) {
        uint64_t left = smaller(deadline - smaller(deadline, now_ns()), INT64_MAX / 2);
        if (!left) {
            kill(program.pid, program.timed_out ? SIGKILL : SIGTERM);
            program.timed_out = true;
            deadline = now_ns() + GRACE_MS * 1000000L;
        }
        // The program is in this process group, so what the terminal sends has reached it already.
        if (sigtimedwait(&signals, &info, &(struct timespec){left / 1000000000, left % 1000000000}) > 0 &&
            info.si_signo != SIGCHLD && info.si_code <= 0 && info.si_pid != program.pid)
            kill(program.pid, info.si_signo);
    }
    return program;
}
