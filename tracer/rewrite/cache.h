// Replies, kept on disk by the content that they were made from. There are at most 4,096, and a new one may replace
// one.
#pragma once

struct cache_entry {
    const char *path; // NULL if there is no cache
    char key[65];
};

// The list of all that the reply depends on ends with NULL.
struct cache_entry cache_entry_for(const char *folder, const char *const *contents);
// NULL if it is not there.
const char *cache_read(const struct cache_entry *entry);
void cache_write(const struct cache_entry *entry, const char *reply);
