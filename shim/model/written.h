// The bytes of a root that may have been written. It keeps two runs of them, and errs only towards more.
#pragma once

#include "model/object.h"

// What tools/poison/ fills new memory with: NaN as a half, a float and a double, and close to the greatest int.
enum { NEW_MEMORY_PATTERN = 0x7ffa7ffa };

void written_add(struct memory *root, uint64_t start, uint64_t end);

static inline void written_add_all(struct memory *root) {
    root->written[0] = (struct span_of_bytes){0, UINT64_MAX};
    root->written[1] = (struct span_of_bytes){0};
}

static inline bool is_written_in_part(const struct memory *root) {
    return root->written[0].end;
}

static inline bool is_written_whole(const struct memory *root) {
    return !root->written[0].start && root->written[0].end >= root->size;
}

// The first run within a range that certainly has not been written. It is empty if there is none.
struct span_of_bytes first_unwritten(const struct memory *root, struct span_of_bytes range);
