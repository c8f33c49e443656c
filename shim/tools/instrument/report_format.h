// What a checked kernel and the library tell one another. kernels/checks/ has the device's view.
#pragma once

#include "base/common.h"

#define UNKNOWN_SIZE UINT64_MAX

// Makes checks among barriers fit for a driver with the quirk `is_fragile_near_barriers`, on a CPU.
#define FRAGILE_OPTION " -DCLSAN_FRAGILE=1"

enum { LAUNCHES_PER_REPORT = 256, REPORT_SLOTS = 64, REPORT_ALIGNMENT = 128 };

// The kinds of O row that a finding is worded for.
#define KIND_IMAGE "image"
#define KIND_ROW "row"
#define KIND_MEMBER "member array"

// A report has one of these for each L row; then for each slot a tally for each B row; then a spare record for each
// slot, and two sinks.
struct miss {
    uint32_t count; // may have wrapped, or not have been kept
    uint32_t is_set : 1, writes : 1;
    uint32_t alignment_bits : 3; // if it is inside its object, and only lacks this
    uint32_t launch : 8, object : 19;
    uint64_t offset, size; // for an image, two coordinates and the third
    uint64_t item;         // in the order of global ids, from the launch's offset
};

static inline size_t tallies_start(size_t lines) {
    return round_up(larger(lines, 1) * sizeof(struct miss), REPORT_ALIGNMENT);
}

static inline size_t tallies_per_slot(size_t barriers) {
    return round_up(barriers, CACHE_LINE / sizeof(uint32_t));
}

// The part that the host reads.
static inline size_t report_findings_size(size_t lines, size_t barriers) {
    return tallies_start(lines) + REPORT_SLOTS * tallies_per_slot(barriers) * sizeof(uint32_t);
}
