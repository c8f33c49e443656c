// What a checked kernel and the library tell one another. kernels/checks/ has the device's view.
#pragma once

#include "base/common.h"

#define UNKNOWN_SIZE UINT64_MAX

// Makes checks among barriers fit for a driver with the quirk `is_fragile_near_barriers`, on a CPU.
#define FRAGILE_OPTION " -DCLSAN_FRAGILE=1"
#define ALIASED_OPTION " -DCLSAN_ALIASED=1"
#define SPILL_OPTION " -DCLSAN_SPILLS=1"

enum { LAUNCHES_PER_REPORT = 256, REPORT_SLOTS = 64, REPORT_ALIGNMENT = 128 };

// The kinds of O row that a finding is worded for.
#define KIND_IMAGE "image"
#define KIND_ROW "row"
#define KIND_MEMBER "member array"

// The last four are for kernels=full.
enum miss_kind { MISS_BAD_ACCESS, MISS_RACE, MISS_DOUBTFUL_RACE, MISS_UNSET, MISS_NOT_FINITE, MISS_KINDS };

static inline size_t miss_kinds(bool is_full) {
    return is_full ? MISS_KINDS : 1;
}

// A report has one of these of each kind for each L row; then for each slot a tally for each B row; then a spare record
// for each slot, and two sinks.
struct miss {
    uint32_t count; // may have wrapped, or not have been kept
    uint32_t is_set : 1, writes : 1;
    uint32_t detail : 3; // the bits of an alignment that is all that an access lacks; enum race_cause; 1 for a NaN
    uint32_t launch : 8, object : 19;
    uint64_t offset, size; // for an image, two coordinates and the third
    uint64_t item;         // in the order of global ids, from the launch's offset
};

// For an unset value, and one that is not finite, `object` is a V row. The first has the O row of its origin as its
// `size`, and this as its `offset`.
struct unset_read {
    uint64_t offset : 32, line : 12, origin : 20; // all 0 if it was never in memory; the first two may be all ones
};

// Ids go round in this many bits. Shadow memory is so many bytes for each byte.
enum { ID_BITS = 26, CELL_BYTES = 4, MARK_BYTES = 1, MARK_UNSET = 1, NO_LINE = 0x7ff };
enum { HANDOVER_WORDS_PER_ID = 2, HANDOVER_WORDS_PER_GROUP = 3 };

enum race_cause {
    RACE_NO_BARRIER = 1,
    RACE_WRONG_FENCE,
    RACE_OTHER_GROUP,
    RACE_NO_WAIT,
    RACE_SOME_ITEM, // like the first, but the cell does not have the other one's id
    RACE_SOME_GROUP,
    RACE_NO_RELEASE, // like the third, after an atomic
};

enum access_kind { ACCESS_PLAIN, ACCESS_ATOMIC, ACCESS_COMPARING, ACCESS_BY_GROUP };

// A race's `size`, and the `item` of any kind of kernels=full. The count of a line's doubtful one is set if the line
// has had equal stores.
struct race_sides {
    uint64_t other_id : ID_BITS, : 13, other_kind : 2, : 4, other_line : 11, other_writes : 8;
    uint64_t own_id : ID_BITS, own_kind : 2, last_x : 13, last_y : 13, last_z : 10; // the last local ids
};

static inline size_t tallies_start(size_t misses) {
    return round_up(misses * sizeof(struct miss), REPORT_ALIGNMENT);
}

static inline size_t tallies_per_slot(size_t barriers) {
    return round_up(barriers, CACHE_LINE / sizeof(uint32_t));
}

// The part that the host reads.
static inline size_t report_findings_size(size_t misses, size_t barriers) {
    return tallies_start(misses) + REPORT_SLOTS * tallies_per_slot(barriers) * sizeof(uint32_t);
}
