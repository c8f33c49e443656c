// Which bytes a call reads and writes, in the same terms for buffers, images, shared memory and the host.
#pragma once

#include "base/common.h"

struct region {
    struct object *memory; // NULL for the host's memory...
    uintptr_t base;        // ...which starts here
    const char *name;      // of the parameter
    bool writes;
    uint64_t offset, row_bytes, rows, slices, row_pitch, slice_pitch;
    const size_t *origin, *pixels; // in an image
};

struct transfer {
    struct region regions[2];
    size_t count;
    uint64_t bytes;
};

// From the first byte to the last, gaps included.
static inline uint64_t region_span(const struct region *region) {
    uint64_t before_last_row = saturating_add(saturating_multiply(region->slices - 1, region->slice_pitch),
                                              saturating_multiply(region->rows - 1, region->row_pitch));
    return saturating_add(before_last_row, region->row_bytes);
}

// The longest run from the first byte that has no gap.
static inline uint64_t region_solid_bytes(const struct region *region) {
    uint64_t span = region_span(region);
    return span == region->row_bytes * region->rows * region->slices ? span : region->row_bytes;
}
