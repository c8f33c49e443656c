#include "host/memo.h"

#include <stdatomic.h>

// An entry is one word: a key with the size in its low bits.
#define SIZE_MASK ((uint64_t)MIB - 1)
enum { BUCKETS = 8192, WAYS = 8 };

static _Atomic uint64_t entries[BUCKETS][WAYS];

static uint64_t load(_Atomic uint64_t *entry) {
    return atomic_load_explicit(entry, memory_order_relaxed);
}

bool memo_allows(uint64_t key, size_t size) {
    _Atomic uint64_t *bucket = entries[key % BUCKETS];
    for (size_t way = 0; way < WAYS; way++)
        if ((load(&bucket[way]) ^ key) <= SIZE_MASK)
            return size <= (load(&bucket[way]) & SIZE_MASK);
    return false;
}

void memo_allow(uint64_t key, size_t size) {
    static size_t evictions;
    _Atomic uint64_t *bucket = entries[key % BUCKETS];
    size_t way = 0;
    while (way < WAYS && load(&bucket[way]) && (load(&bucket[way]) ^ key) > SIZE_MASK)
        way++;
    atomic_store_explicit(&bucket[way < WAYS ? way : evictions++ % WAYS], (key & ~SIZE_MASK) | smaller(size, SIZE_MASK),
                          memory_order_relaxed);
}
