#include "cache.h"

#include "../support.h"
#include "base/folders.h"
#include "base/hash.h"

#include <sha2.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct cache_entry cache_entry_for(const char *folder, const char *const *contents) {
    struct cache_entry entry = {0};
    struct stat rewriter;
    if (!*folder || stat("/proc/self/exe", &rewriter) != 0)
        return entry;
    SHA2_CTX hash;
    SHA256Init(&hash);
    SHA256Update(&hash, (const uint8_t *)&rewriter.st_ctim, sizeof rewriter.st_ctim);
    for (; *contents; contents++)
        SHA256Update(&hash, (const uint8_t *)*contents, strlen(*contents) + 1);
    SHA256End(&hash, entry.key);
    entry.path = format_string("%s/%.3s", folder, entry.key);
    return entry;
}

// The checksum keeps a damaged file from being built and run.
static const char *heading(const struct cache_entry *entry, const char *reply) {
    return format_string("%s %016lx", entry->key, hash_string(0, reply));
}

const char *cache_read(const struct cache_entry *entry) {
    char *reply = read_and_close(entry->path ? fopen(entry->path, "re") : NULL), *first_line = strsep(&reply, "\n");
    return reply && strcmp(first_line, heading(entry, reply)) == 0 ? reply : NULL;
}

void cache_write(const struct cache_entry *entry, const char *reply) {
    if (!entry->path)
        return;
    char *draft = format_string("%s.XXXXXX", entry->path);
    make_folders_for(draft, 0700);
    FILE *file = fdopen(mkstemp(draft), "w");
    if (!file)
        return;
    fprintf(file, "%s\n%s", heading(entry, reply), reply);
    if (fclose(file) != 0 || rename(draft, entry->path) != 0)
        unlink(draft);
}
