#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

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

struct ended_program launch_and_wait(char **command, void (*clean_up)(void)) {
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
    for (siginfo_t info; waitpid(program.pid, &program.wait_status, WNOHANG) == 0;) {
        // The program is in this process group, so what the terminal sends has reached it already.
        if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code <= 0 &&
            info.si_pid != program.pid)
            kill(program.pid, info.si_signo);
    }
    return program;
}
