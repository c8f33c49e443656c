// A growing set of durations, in bounded memory.
#pragma once

#include "support.h"

struct durations {
    uint64_t count, total;
    uint64_t *samples;   // an stb array, while there are few
    uint64_t *histogram; // after that
};

void durations_add(struct durations *durations, uint64_t ns);
// By nearest rank: exact for up to 65,536 durations, and within 0.4% beyond.
uint64_t durations_percentile(struct durations *durations, unsigned percent);
void durations_free(struct durations *durations);
