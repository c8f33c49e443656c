// Hashing, and an intrusive table from 64-bit keys to entries.
#pragma once

#include "base/lock.h"

#include <string.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

// For two numbers that may both be small, which hash_mix would only XOR.
static inline uint64_t hash_pair(uint64_t first, uint64_t second) {
    return hash_mix(hash_mix(0, first), second);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    const uint8_t *next = bytes, *end = next + size;
    uint64_t word = size;
    if (size < sizeof word) {
        while (next < end)
            word = word << 8 | *next++;
        return hash_mix(hash, word);
    }
    for (hash += size; (size_t)(end - next) > sizeof word; next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    memcpy(&word, end - sizeof word, sizeof word);
    return hash_mix(hash, word);
}

static inline uint64_t hash_string(uint64_t hash, const char *string) {
    return hash_bytes(hash, string, strlen(string));
}

struct table_entry {
    uint64_t key;
    struct table_entry *next;
};

struct table {
    struct table_entry **buckets;
    size_t bucket_count, count;
};

static inline struct table_entry *table_find(const struct table *table, uint64_t key) {
    ASSERT_LOCKED();
    if (UNLIKELY(!table->count))
        return NULL;
    struct table_entry *entry = table->buckets[hash_mix(0, key) & (table->bucket_count - 1)];
    while (LIKELY(entry) && UNLIKELY(entry->key != key))
        entry = entry->next;
    return entry;
}

void table_insert(struct table *table, struct table_entry *entry);
// Does nothing if the entry is not in the table.
void table_remove(struct table *table, struct table_entry *entry);
// The entry after `previous` in no particular order; NULL starts and ends the walk.
struct table_entry *table_next(const struct table *table, const struct table_entry *previous);

// For a table that is only a set of keys. Returns whether the key is new.
bool table_add_key(struct table *table, uint64_t key);
