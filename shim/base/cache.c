#include "base/cache.h"

#include "base/folders.h"
#include "base/hash.h"
#include "base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// An entry may be in any of the ways of its set. Its file is a heading, with the key and a checksum, and the text.
enum { SETS = 1024, WAYS = 4, HEADING_SIZE = 3 * 16 + 1 };

void cache_key_add(struct cache_key *key, const void *bytes, size_t size) {
    key->words[0] = hash_bytes(hash_mix(key->words[0], 1), bytes, size);
    key->words[1] = hash_bytes(hash_pair(key->words[1], key->words[0]), bytes, size);
}

void cache_key_add_string(struct cache_key *key, const char *string) {
    cache_key_add(key, string, strlen(string));
}

bool cache_key_add_program(struct cache_key *key, const char *path) {
    struct stat file = {0};
    bool exists = stat(path, &file) == 0;
    cache_key_add(key, &file.st_ctim, sizeof file.st_ctim);
    return exists;
}

static char *path_of(const struct cache_entry *entry, int way, char path[static PATH_MAX]) {
    struct text text = text_over(path, PATH_MAX);
    text_add(&text, "%s/%s/%03lx%d", entry->folder, entry->kind, entry->key.words[0] % SETS, way);
    return path;
}

static void make_heading(const struct cache_entry *entry, const char *text, size_t size, char *heading) {
    snprintf(heading, HEADING_SIZE + 1, "%016lx%016lx%016lx\n", entry->key.words[0], entry->key.words[1],
             hash_bytes(0, text, size));
}

static char *read_way(const struct cache_entry *entry, int way, void *(*allocate)(size_t size)) {
    char path[PATH_MAX], heading[HEADING_SIZE + 1], *text = NULL;
    struct stat status;
    // Not through libc, where a thread can be cancelled and clsan has hooks.
    int file = (int)syscall(SYS_openat, AT_FDCWD, path_of(entry, way, path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    size_t size = fstat(file, &status) == 0 && status.st_size >= HEADING_SIZE ? status.st_size - HEADING_SIZE : 0;
    const char *bytes = mmap(NULL, size + HEADING_SIZE, PROT_READ, MAP_PRIVATE, file, 0);
    syscall(SYS_close, file);
    if (bytes == MAP_FAILED)
        return NULL;
    make_heading(entry, "", 0, heading);
    if (size && memcmp(heading, bytes, 2 * sizeof entry->key) == 0) {
        make_heading(entry, bytes + HEADING_SIZE, size, heading);
        if (memcmp(heading, bytes, HEADING_SIZE) == 0)
            text = memcpy(allocate(size + 1), bytes + HEADING_SIZE, size);
    }
    syscall(SYS_munmap, bytes, size + HEADING_SIZE);
    return text;
}

char *cache_read(const struct cache_entry *entry, void *(*allocate)(size_t size)) {
    char *text = NULL;
    for (int way = 0; *entry->folder && way < WAYS && !text; way++)
        text = read_way(entry, way, allocate);
    return text;
}

// One that has this key already, or else the oldest.
static int way_to_replace(const struct cache_entry *entry, const char *heading) {
    int chosen = 0;
    time_t oldest = LONG_MAX;
    for (int way = 0; way < WAYS; way++) {
        char path[PATH_MAX], key[2 * sizeof entry->key] = "";
        struct stat status = {0};
        int file = open(path_of(entry, way, path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        bool is_same =
            fstat(file, &status) == 0 && read(file, key, sizeof key) > 0 && !memcmp(key, heading, sizeof key);
        close(file);
        if (is_same)
            return way;
        if (status.st_mtime < oldest) {
            oldest = status.st_mtime;
            chosen = way;
        }
    }
    return chosen;
}

void cache_write(const struct cache_entry *entry, const char *text) {
    char path[PATH_MAX], draft[PATH_MAX + 8], heading[HEADING_SIZE + 1];
    if (!*entry->folder)
        return;
    make_heading(entry, text, strlen(text), heading);
    stpcpy(stpcpy(draft, path_of(entry, way_to_replace(entry, heading), path)), ".XXXXXX");
    make_folders_for(draft, 0700);
    int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    struct iovec parts[] = {{heading, HEADING_SIZE}, {(char *)text, strlen(text)}};
    bool is_whole = writev(file, parts, COUNT_OF(parts)) == (ssize_t)(HEADING_SIZE + strlen(text));
    if (close(file) != 0 || !is_whole || rename(draft, path) != 0)
        unlink(draft);
}
