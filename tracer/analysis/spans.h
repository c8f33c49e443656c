// The time that a set of spans covers, in bounded memory. They may come somewhat out of order.
#pragma once

#include "support.h"

struct time_span {
    uint64_t start, end;
};

struct spans {
    struct time_span *open; // an stb array, in order and not overlapping
    uint64_t closed_ns;
};

void spans_add(struct spans *spans, uint64_t start, uint64_t end);
// Leaves it empty.
uint64_t spans_take_total(struct spans *spans);

static inline uint64_t overlap(struct time_span a, struct time_span b) {
    uint64_t start = larger(a.start, b.start), end = smaller(a.end, b.end);
    return end - smaller(start, end);
}
