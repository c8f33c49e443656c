// An intrusive set of address ranges, which may overlap. Every operation takes logarithmic time.
#pragma once

#include "base/common.h"

struct interval {
    uintptr_t start, end;
    uintptr_t furthest_end; // in this subtree
    struct interval *children[2];
};

struct intervals {
    struct interval *root;
};

void intervals_insert(struct intervals *set, struct interval *interval);
void intervals_remove(struct intervals *set, struct interval *interval);
// The first interval after `previous` (NULL: the very first) that overlaps [start, end).
struct interval *intervals_next(const struct intervals *set, uintptr_t start, uintptr_t end,
                                const struct interval *previous);

static inline struct interval *intervals_at(const struct intervals *set, uintptr_t address) {
    return set->root ? intervals_next(set, address, address + 1, NULL) : NULL;
}
