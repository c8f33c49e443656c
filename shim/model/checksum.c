#include "model/checksum.h"

#include "base/hash.h"
#include "base/peek.h"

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

static uint64_t sum_of_samples(const struct iovec *samples, size_t count) {
    uint64_t key = 0xa0761d6478bd642fU, checksum = 0;
    for (size_t i = 0; i < count; i++, key = hash_mix(key, i))
        checksum += sum_of_products(key, samples[i].iov_base, samples[i].iov_len);
    return checksum | 1;
}

static OUT_OF_LINE uint64_t sum_of_copies(const struct iovec *samples, size_t count) {
    char bytes[ALL_SAMPLED];
    struct iovec copies[SAMPLES];
    if (!peek_parts(bytes, count * samples->iov_len, samples, count))
        return 0;
    for (size_t i = 0; i < count; i++)
        copies[i] = (struct iovec){bytes + i * samples->iov_len, samples->iov_len};
    return sum_of_samples(copies, count);
}

uint64_t source_checksum(const struct host_use *use, bool is_readable) {
    char *start = (char *)use->range.start;
    size_t size = use->range.end - use->range.start, count = size <= ALL_SAMPLED ? 1 : SAMPLES;
    struct iovec samples[SAMPLES];
    samples[0] = (struct iovec){start, size};
    // The samples are far apart and mostly out of the cache, so all are sent for at once.
    for (size_t i = 0; count > 1 && i < SAMPLES; i++) {
        samples[i] = (struct iovec){start + (size - SAMPLE_SIZE) * i / (SAMPLES - 1), SAMPLE_SIZE};
        for (size_t at = 0; at <= SAMPLE_SIZE; at += CACHE_LINE)
            __builtin_prefetch((char *)samples[i].iov_base + at);
    }
    return is_readable ? sum_of_samples(samples, count) : sum_of_copies(samples, count);
}
