#include "base/helper.h"

#include "base/arena.h"
#include "base/lock.h"
#include "base/output.h"
#include "base/process.h"

#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE (32 * KIB)
#define REPLY_LIMIT (32 * MIB)

// ThreadSanitizer takes a plain clone for a fork, and would stop watching the thread that shares its memory with it.
extern __typeof__(clone) __clone;

// In shared pages, because valgrind turns a child that shares memory into a fork.
struct helper_job {
    char path[PATH_MAX];
    const char *const *arguments, *own_arguments[2];
    const char *input;
    size_t input_size, size;
    int pipe[2];
    pid_t owner;
    _Atomic int users;
    sem_t has_ended;
    bool is_complete;
    char reply[REPLY_LIMIT + 1];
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
    struct helper_job *job = argument;
    static char *const environment[] = {process.library_path, NULL};
    dup2(job->pipe[1], STDOUT_FILENO);
    execve(job->path, (char *const *)job->arguments, environment);
    return EXIT_FAILURE;
}

static bool provide_input(const char *input, size_t size) {
    int file = memfd_create("input", MFD_CLOEXEC);
    return syscall(SYS_write, file, input, size) == (long)size && lseek(file, 0, SEEK_SET) == 0 &&
           dup2(file, STDIN_FILENO) == STDIN_FILENO;
}

static int supervise_command(void *argument) {
    _Alignas(16) char stack[STACK_SIZE / 4];
    struct helper_job *job = argument;
    closefrom(0);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        open("/dev/null", O_RDWR);
    // If the program ignores SIGCHLD, so does this child, and wait would have no status to give.
    const uint64_t default_action[4] = {0};
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
    if ((job->input && !provide_input(job->input, job->input_size)) || pipe2(job->pipe, O_CLOEXEC) != 0)
        return EXIT_FAILURE;
    pid_t command = __clone(execute_command, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, job);
    close(job->pipe[1]);
    size_t length = 0;
    for (long got; (got = syscall(SYS_read, job->pipe[0], job->reply + length, REPLY_LIMIT - length)) > 0;)
        length += got;
    close(job->pipe[0]);
    int status = -1;
    syscall(SYS_wait4, command, &status, 0, NULL);
    job->is_complete = status == 0 && length < REPLY_LIMIT;
    return EXIT_SUCCESS;
}

// It is beside the library in a build folder, and in PREFIX/bin once installed.
const char *helper_path(const char *program, char path[static PATH_MAX]) {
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

static struct helper_job *new_job(const char *program, const void *input, size_t input_size) {
    size_t size = sizeof(struct helper_job) + input_size;
    long pages =
        syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == -1)
        return NULL;
    struct helper_job *job = (struct helper_job *)pages;
    job->size = size;
    job->owner = getpid();
    job->users = 1;
    job->own_arguments[0] = program;
    job->arguments = job->own_arguments;
    job->input = input ? memcpy(job + 1, input, input_size) : NULL;
    job->input_size = input_size;
    if (helper_path(program, job->path))
        return job;
    helper_let_go(job);
    return NULL;
}

// A forked child shares its parent's job, and has no part in it.
void helper_let_go(struct helper_job *job) {
    if (job->owner != getpid() || !--job->users)
        pages_unmap(job, job->size);
}

static char *reply_of(const struct helper_job *job) {
    return job->is_complete ? arena_copy_string(job->reply) : NULL;
}

static char *run(struct helper_job *job) {
    if (!job)
        return NULL;
    unsigned depth = lock_suspend();
    run_apart(supervise_command, job);
    lock_resume(depth);
    char *reply = reply_of(job);
    helper_let_go(job);
    return reply;
}

char *helper_run(const char *const *arguments) {
    static bool missed;
    char path[PATH_MAX];
    if (!missed && (missed = !helper_path("clsan", path)))
        output_notice("the clsan command is not beside %s, so addresses stand in for source lines", process.library);
    struct helper_job *job = new_job("clsan", NULL, 0);
    if (job)
        job->arguments = arguments;
    return run(job);
}

char *helper_run_with(const char *program, const void *input, size_t size) {
    return run(new_job(program, input, size));
}

static void *run_beside(void *argument) {
    struct helper_job *job = argument;
    run_apart(supervise_command, job);
    sem_post(&job->has_ended);
    helper_let_go(job);
    return NULL;
}

struct helper_job *helper_start(const char *program, const char *input) {
    struct helper_job *job = new_job(program, input, strlen(input));
    if (!job)
        return NULL;
    sem_init(&job->has_ended, 0, 0);
    job->users++;
    sigset_t all, mask;
    pthread_t thread;
    sigfillset(&all);
    unsigned depth = lock_suspend();
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    bool has_started = pthread_create(&thread, NULL, run_beside, job) == 0;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    if (has_started)
        pthread_detach(thread);
    else
        run_beside(job);
    lock_resume(depth);
    return job;
}

char *helper_await(struct helper_job *job) {
    if (job->owner == getpid()) {
        UNCANCELLABLE_SCOPE;
        unsigned depth = lock_suspend();
        while (sem_wait(&job->has_ended) != 0)
            continue;
        sem_post(&job->has_ended);
        lock_resume(depth);
    }
    return reply_of(job);
}

struct keeping {
    const struct cache_entry *entry;
    char *text;
};

static int write_to_cache(void *data) {
    const struct keeping *keeping = data;
    cache_write(keeping->entry, keeping->text);
    return EXIT_SUCCESS;
}

void helper_write_to_cache(const struct cache_entry *entry, const char *text) {
    struct keeping keeping = {entry, arena_copy_string(text)};
    unsigned depth = lock_suspend();
    run_apart(write_to_cache, &keeping);
    lock_resume(depth);
    arena_free(keeping.text);
}
