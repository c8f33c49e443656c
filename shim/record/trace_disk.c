#include "record/trace_disk.h"

#include "base/folders.h"
#include "base/helper.h"
#include "base/options.h"
#include "base/output.h"
#include "base/process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MOST_FILES_OF_ONE_NAME = 10000 };

static struct {
    char path[PATH_MAX];
    ino_t inode;
    size_t size;
    uint64_t free_at_start;
} trace;

const char *disk_file_path(void) {
    return trace.path;
}

size_t disk_file_size(void) {
    return trace.size;
}

// Some file systems do not say.
static uint64_t free_space(int file) {
    struct statvfs disk;
    return fstatvfs(file, &disk) == 0 && disk.f_blocks ? disk.f_bavail * disk.f_frsize : INT64_MAX;
}

// Half of what was free at the start, or of what would be free now without this trace.
static uint64_t share_of_disk(int file) {
    uint64_t available = free_space(file) + trace.size, half = trace.free_at_start / 2;
    // Traces that grow side by side must leave that half free between them. A small one is not what fills the disk.
    uint64_t small = larger(trace.free_at_start / 1024, 4 * TRACE_BLOCK_SIZE);
    return smaller(smaller(half, available / 2), larger(small, available - smaller(available, half)));
}

int disk_extend_file(int file, size_t needed, size_t wanted) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    size_t size = smaller(wanted, smaller(limit.rlim_cur, share_of_disk(file))) / TRACE_BLOCK_SIZE * TRACE_BLOCK_SIZE;
    if (needed <= trace.size && size <= trace.size)
        return 0;
    if (size < needed)
        return needed > limit.rlim_cur ? EFBIG : ENOSPC;
    int error = posix_fallocate(file, (off_t)trace.size, (off_t)(size - trace.size));
    if (!error)
        trace.size = size;
    return error;
}

int disk_trim_file(int file, size_t size) {
    if (ftruncate(file, (off_t)size) != 0)
        return errno;
    trace.size = size;
    return 0;
}

static int open_under_unused_name(void) {
    struct text path = text_over(trace.path, sizeof trace.path);
    process_add_path(&path, options.trace_dir);
    text_add(&path, "/%s-%d", process.name, process.pid);
    if (process.rank != NO_RANK)
        text_add(&path, "-%s-rank%d", process.host, process.rank);
    make_folders_for(path.data, 0777);
    size_t stem = path.length;
    for (int number = 1;; number++) {
        path.length = stem;
        if (number > 1)
            text_add(&path, "-%d", number);
        text_add(&path, TRACE_SUFFIX);
        int file = open(path.data, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (file >= 0 || errno != EEXIST || number == MOST_FILES_OF_ONE_NAME)
            return file;
    }
}

struct job {
    int (*open_and_work)(const struct job *job);
    file_work *work;
    void *argument;
    int error;
};

static int create_and_work(const struct job *job) {
    int file = open_under_unused_name();
    if (file < 0)
        return errno;
    struct stat status = {0};
    int error = fstat(file, &status) == 0 ? 0 : errno;
    trace.inode = status.st_ino;
    trace.size = 0;
    trace.free_at_start = free_space(file);
    if (error || (error = job->work(file, job->argument)))
        unlink(trace.path);
    close(file);
    return error;
}

static int reopen_and_work(const struct job *job) {
    int file = open(trace.path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0)
        return errno;
    struct stat status;
    int error = fstat(file, &status) != 0             ? errno
                : status.st_ino != trace.inode        ? ENOENT
                : (size_t)status.st_size < trace.size ? TRACE_TRUNCATED
                                                      : job->work(file, job->argument);
    close(file);
    return error;
}

// This child has its own descriptors and limits, but what it maps is the program's too.
static int work_with_own_descriptors(void *argument) {
    struct job *job = argument;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    close(STDIN_FILENO);
    job->error = job->open_and_work(job);
    return 0;
}

static int run_job(struct job job) {
    UNCANCELLABLE_SCOPE;
    int saved_errno = errno;
    if ((job.error = job.open_and_work(&job)) == EMFILE)
        run_apart(work_with_own_descriptors, &job);
    errno = saved_errno;
    return job.error;
}

int disk_create_file(file_work *work, void *argument) {
    return run_job((struct job){create_and_work, work, argument, 0});
}

int disk_reopen_file(file_work *work, void *argument) {
    return run_job((struct job){reopen_and_work, work, argument, 0});
}
