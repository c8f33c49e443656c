#include "objects/checksum.h"

#include "base/hash.h"
#include "base/peek.h"
#include "host/extent.h"

enum { SAMPLES = 32, SAMPLE_SIZE = 128, ALL_SAMPLED = SAMPLES * SAMPLE_SIZE };

// One wide product for each two words. No product waits for another, and the key makes each depend on its place.
static inline uint64_t sum_of_products(uint64_t key, const char *bytes, size_t size) {
    uint64_t sum = 0, words[2];
    size_t at = 0;
#pragma GCC unroll 8
    for (; at + sizeof words <= size; at += sizeof words, key += 0x9e3779b97f4a7c15U) {
        memcpy(words, bytes + at, sizeof words);
        unsigned __int128 product = (unsigned __int128)(words[0] ^ key) * (words[1] ^ 0xe7037ed1a0b428dbU);
        sum += (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return at == size ? sum : hash_bytes(sum, bytes + at, size - at);
}

// The heap is kept from being freed, but a thread's stack may be gone by now.
static OUT_OF_LINE uint64_t sum_with_care(uint64_t key, const char *bytes, size_t size) {
    char copy[ALL_SAMPLED];
    return sum_of_products(key, copy, peek_some(copy, bytes, size));
}

static inline uint64_t sum_of(bool is_safe, uint64_t key, const char *bytes, size_t size) {
    return is_safe ? sum_of_products(key, bytes, size) : sum_with_care(key, bytes, size);
}

uint64_t source_checksum(const struct host_use *use) {
    const char *start = (const char *)use->range.start, *samples[SAMPLES];
    size_t size = use->range.end - use->range.start;
    bool is_safe = use->is_in_heap && !heap_has_protected_pages;
    uint64_t key = 0xa0761d6478bd642fU, checksum = 0;
    if (size <= ALL_SAMPLED)
        return sum_of(is_safe, key, start, size) | 1;
    // The samples are far apart and mostly out of the cache, so all are sent for at once.
    for (size_t i = 0; i < SAMPLES; i++) {
        samples[i] = start + (size - SAMPLE_SIZE) * i / (SAMPLES - 1);
        for (size_t at = 0; at <= SAMPLE_SIZE; at += CACHE_LINE)
            __builtin_prefetch(samples[i] + at);
    }
    for (size_t i = 0; i < SAMPLES; i++, key = hash_mix(key, i))
        checksum += sum_of(is_safe, key, samples[i], SAMPLE_SIZE);
    return checksum | 1;
}
