#include "base/helper.h"

#include "base/arena.h"
#include "base/lock.h"
#include "base/output.h"
#include "base/process.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE (16 * KIB)
#define REPLY_LIMIT (32 * MIB)

// ThreadSanitizer takes a plain clone for a fork, and would stop watching the thread that shares its memory with it.
extern __typeof__(clone) __clone;

struct reply {
    bool complete;
    char text[];
};

struct job {
    const char *path, *const *arguments, *const *input;
    struct reply *reply;
    int pipe[2];
};

void run_apart(int (*function)(void *), void *argument) {
    _Alignas(16) char stack[STACK_SIZE];
    UNCANCELLABLE_SCOPE;
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    // A child with no exit signal is invisible to a plain wait. It must not exec, which would give it one.
    pid_t child = __clone(function, stack + sizeof stack, CLONE_VM | CLONE_VFORK, argument);
    if (child > 0)
        syscall(SYS_wait4, child, NULL, __WALL, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static int execute_command(void *argument) {
    struct job *job = argument;
    static char *const environment[] = {process.library_path, NULL};
    dup2(job->pipe[1], STDOUT_FILENO);
    execve(job->path, (char *const *)job->arguments, environment);
    return EXIT_FAILURE;
}

static bool provide_input(const char *const *strings) {
    int file = memfd_create("input", MFD_CLOEXEC);
    for (; *strings; strings++)
        if (syscall(SYS_write, file, *strings, strlen(*strings) + 1) != (long)strlen(*strings) + 1)
            return false;
    return lseek(file, 0, SEEK_SET) == 0 && dup2(file, STDIN_FILENO) == STDIN_FILENO;
}

static int supervise_command(void *argument) {
    _Alignas(16) char stack[STACK_SIZE / 2];
    struct job *job = argument;
    closefrom(0);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        open("/dev/null", O_RDWR);
    // If the program ignores SIGCHLD, so does this child, and wait would have no status to give.
    const uint64_t default_action[4] = {0};
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
    if ((job->input && !provide_input(job->input)) || pipe2(job->pipe, O_CLOEXEC) != 0)
        return EXIT_FAILURE;
    pid_t command = __clone(execute_command, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, job);
    close(job->pipe[1]);
    size_t length = 0;
    for (long got; (got = syscall(SYS_read, job->pipe[0], job->reply->text + length, REPLY_LIMIT - length)) > 0;)
        length += got;
    close(job->pipe[0]);
    int status = -1;
    syscall(SYS_wait4, command, &status, 0, NULL);
    job->reply->complete = status == 0 && length < REPLY_LIMIT;
    return EXIT_SUCCESS;
}

// It is beside the library in a build folder, and in PREFIX/bin once installed.
static const char *path_of(const char *program, char path[static PATH_MAX]) {
    static const char *const places[] = {"", "../bin/"};
    const char *slash = strrchr(process.library, '/');
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct text text = text_over(path, PATH_MAX);
        text_add(&text, "%.*s/%s%s", (int)(slash - process.library), process.library, places[i], program);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static char *run(const char *path, const char *const *arguments, const char *const *input) {
    // Shared, because valgrind turns a child that shares memory into a fork.
    const size_t size = sizeof(struct reply) + REPLY_LIMIT + 1;
    long pages =
        syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == -1)
        return NULL;
    struct job job = {.path = path, .arguments = arguments, .input = input, .reply = (struct reply *)pages};
    unsigned depth = lock_suspend();
    run_apart(supervise_command, &job);
    lock_resume(depth);
    char *output = job.reply->complete ? arena_copy_string(job.reply->text) : NULL;
    pages_unmap(job.reply, size);
    return output;
}

char *helper_run(const char *const *arguments) {
    static bool missed;
    char path[PATH_MAX];
    if (path_of("clsan", path))
        return run(path, arguments, NULL);
    if (!missed)
        output_notice("the clsan command is not beside %s, so addresses stand in for source lines", process.library);
    missed = true;
    return NULL;
}

bool helper_exists(const char *program) {
    char path[PATH_MAX];
    return path_of(program, path);
}

char *helper_run_with(const char *program, const char *const *input) {
    char path[PATH_MAX];
    return path_of(program, path) ? run(path, (const char *[]){program, NULL}, input) : NULL;
}
