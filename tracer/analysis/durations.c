#include "analysis/durations.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 1 << 16, PRECISION_BITS = 7, BUCKETS = 64 << PRECISION_BITS };

// A small float: the position of the top bit, and the bits that follow it.
static size_t bucket_of(uint64_t ns) {
    unsigned shift = ns >> PRECISION_BITS ? 63 - __builtin_clzl(ns) - PRECISION_BITS : 0;
    return ((size_t)shift << PRECISION_BITS) + (ns >> shift);
}

static uint64_t middle_of(size_t bucket) {
    unsigned shift = bucket >> PRECISION_BITS ? (bucket >> PRECISION_BITS) - 1 : 0;
    return ((bucket - ((size_t)shift << PRECISION_BITS)) << shift) + ((uint64_t)1 << shift) / 2;
}

void durations_add(struct durations *durations, uint64_t ns) {
    durations->total += ns;
    if (++durations->count <= MOST_SAMPLES) {
        arrput(durations->samples, ns);
        return;
    }
    if (!durations->histogram) {
        durations->histogram = allocate(BUCKETS * sizeof *durations->histogram);
        for (size_t i = 0; i < MOST_SAMPLES; i++)
            durations->histogram[bucket_of(durations->samples[i])]++;
        arrfree(durations->samples);
    }
    durations->histogram[bucket_of(ns)]++;
}

uint64_t durations_percentile(struct durations *durations, unsigned percent) {
    uint64_t rank = larger((durations->count * percent + 99) / 100, 1);
    if (!durations->count)
        return 0;
    if (!durations->histogram) {
        qsort(durations->samples, durations->count, sizeof *durations->samples, compare_numbers);
        return durations->samples[rank - 1];
    }
    size_t bucket = 0;
    for (uint64_t seen = 0; (seen += durations->histogram[bucket]) < rank;)
        bucket++;
    return middle_of(bucket);
}

void durations_free(struct durations *durations) {
    arrfree(durations->samples);
    free(durations->histogram);
}
