#include "tools/capture/folders.h"

#include "base/arena.h"
#include "base/folders.h"
#include "base/helper.h"
#include "base/lock.h"
#include "base/options.h"
#include "base/output.h"
#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DEEPEST_FOLDER = 16 };

static uint64_t bytes_taken;
static bool has_stopped;

static void stop(const char *path, const char *reason) {
    if (!has_stopped)
        output_notice("no more dumps or captures are written: %s: %s", path, reason);
    has_stopped = true;
}

struct folder *folder_new(const char *stem, const char *ending) {
    LOCAL_TEXT(path, PATH_MAX);
    process_add_path(&path, options.trace_dir);
    text_add(&path, "/%s", stem);
    make_folders_for(path.data, 0777);
    for (size_t length = path.length, number = 1; !has_stopped; number++) {
        path.length = length;
        text_add(&path, "%s%.0zu.%s", number > 1 ? "." : "", number > 1 ? number : 0, ending);
        if (mkdir(path.data, 0700) == 0) {
            struct folder *folder = arena_allocate(sizeof *folder + path.length + 1);
            folder->users = 1;
            memcpy(folder->path, path.data, path.length);
            return folder;
        }
        if (errno != EEXIST || path.length + 1 == path.capacity)
            stop(path.data, strerrordesc_np(errno));
    }
    return NULL;
}

void folder_let_go(struct folder *folder) {
    if (!--folder->users)
        arena_free(folder);
}

// Without opendir, which would use the program's heap.
static void remove_tree(int parent, const char *name, int depth) {
    _Alignas(struct dirent64) char entries[1024];
    int folder = depth < DEEPEST_FOLDER ? openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    for (ssize_t size; folder >= 0 && (size = getdents64(folder, entries, sizeof entries)) > 0;)
        for (const struct dirent64 *entry = (void *)entries; (char *)entry < entries + size;
             entry = (void *)((char *)entry + entry->d_reclen))
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
                unlinkat(folder, entry->d_name, 0) != 0)
                remove_tree(folder, entry->d_name, depth + 1);
    if (folder >= 0)
        close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void folder_remove(struct folder *folder) {
    UNCANCELLABLE_SCOPE;
    if (!folder->is_removed) {
        remove_tree(AT_FDCWD, folder->path, 0);
        bytes_taken -= folder->bytes;
    }
    folder->is_removed = true;
}

struct writing {
    char *path;
    const char *text;
    size_t length, size;
    void **mapping;
    int error;
};

// A mapped file's blocks are taken now, so that no later store can fail.
static int write_file(void *data) {
    struct writing *writing = data;
    closefrom(0);
    make_folders_for(writing->path, 0700);
    int file = open(writing->path, O_RDWR | O_CREAT | O_EXCL, 0600);
    writing->error = file < 0 ? errno : writing->mapping ? posix_fallocate(file, 0, (off_t)writing->size) : 0;
    long written = writing->error ? 0 : syscall(SYS_write, file, writing->text, writing->length);
    if (!writing->error && written != (long)writing->length)
        writing->error = written < 0 ? errno : EIO;
    if (!writing->error && writing->mapping &&
        (*writing->mapping =
             (void *)syscall(SYS_mmap, NULL, writing->size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) == MAP_FAILED)
        writing->error = errno;
    if (writing->error && file >= 0)
        unlink(writing->path);
    return 0;
}

bool folder_add(struct folder *folder, const char *name, const char *text, size_t length, size_t size, void **mapping) {
    LOCAL_TEXT(path, PATH_MAX);
    text_add(&path, "%s/%s", folder->path, name);
    struct statvfs disk;
    if (statvfs(folder->path, &disk) == 0 && disk.f_blocks && bytes_taken + 2 * size > disk.f_bavail * disk.f_frsize)
        stop(path.data, "half of the free space is left to the program");
    if (has_stopped)
        return false;
    // Apart, where a limit on the size of files raises no signal in the program.
    struct writing writing = {path.data, text, length, size, mapping, EIO};
    unsigned depth = lock_suspend();
    run_apart(write_file, &writing);
    lock_resume(depth);
    if (writing.error)
        return stop(path.data, strerrordesc_np(writing.error)), false;
    folder->bytes += size;
    bytes_taken += size;
    return true;
}

void folder_rename(const struct folder *folder, const char *from, const char *to) {
    LOCAL_TEXT(old_path, PATH_MAX);
    LOCAL_TEXT(new_path, PATH_MAX);
    text_add(&old_path, "%s/%s", folder->path, from);
    text_add(&new_path, "%s/%s", folder->path, to);
    if (!folder->is_removed && rename(old_path.data, new_path.data) != 0)
        output_notice("cannot rename %s: %s", old_path.data, strerrordesc_np(errno));
}
