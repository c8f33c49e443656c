// Texts kept on disk under a key. Each kind has at most 4,096, and a new one may replace an old one.
#pragma once

#include "base/common.h"

struct cache_key {
    uint64_t words[2];
};

// Start from zeros.
void cache_key_add(struct cache_key *key, const void *bytes, size_t size);
void cache_key_add_string(struct cache_key *key, const char *string);
// For what a program has worked out: a rebuilt one has entries of its own. Returns whether it exists.
bool cache_key_add_program(struct cache_key *key, const char *path);

struct cache_entry {
    const char *folder; // empty if there is no cache
    const char *kind;
    struct cache_key key;
};

// NULL if it is not there, or damaged. `allocate` gives zeroed memory.
char *cache_read(const struct cache_entry *entry, void *(*allocate)(size_t size));
void cache_write(const struct cache_entry *entry, const char *text);
