#include "base/hash.h"

#include "base/arena.h"

static size_t bucket_index(const struct table *table, uint64_t key) {
    return hash_mix(0, key) & (table->bucket_count - 1);
}

static void link_entry(struct table *table, struct table_entry *entry) {
    struct table_entry **bucket = &table->buckets[bucket_index(table, entry->key)];
    entry->next = *bucket;
    *bucket = entry;
}

static COLD void grow(struct table *table) {
    struct table old = *table;
    table->bucket_count = larger(64, 2 * old.bucket_count);
    table->buckets = arena_allocate(table->bucket_count * sizeof(void *));
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct table_entry *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(table, entry);
        }
    }
    arena_free(old.buckets);
}

void table_insert(struct table *table, struct table_entry *entry) {
    ASSERT_LOCKED();
    if (table->count++ == table->bucket_count)
        grow(table);
    link_entry(table, entry);
}

void table_remove(struct table *table, struct table_entry *entry) {
    ASSERT_LOCKED();
    if (!table->count)
        return;
    for (struct table_entry **link = &table->buckets[bucket_index(table, entry->key)]; *link; link = &(*link)->next) {
        if (*link == entry) {
            *link = entry->next;
            table->count--;
            return;
        }
    }
}

struct table_entry *table_next(const struct table *table, const struct table_entry *previous) {
    if (previous && previous->next)
        return previous->next;
    for (size_t i = previous ? bucket_index(table, previous->key) + 1 : 0; i < table->bucket_count; i++)
        if (table->buckets[i])
            return table->buckets[i];
    return NULL;
}

bool table_add_key(struct table *table, uint64_t key) {
    if (table_find(table, key))
        return false;
    struct table_entry *entry = arena_allocate(sizeof *entry);
    entry->key = key;
    table_insert(table, entry);
    return true;
}
