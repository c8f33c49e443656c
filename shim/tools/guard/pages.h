// Memory between inaccessible pages. Mapping is slow, and touching new pages slower still, so blocks are pooled.
#pragma once

#include "base/intervals.h"
#include "base/list.h"

struct guard;

struct block {
    struct interval range; // all of it, guards included
    uintptr_t start, end;  // the accessible pages
    size_t capacity;       // `start` can move back this far from `end`, over pages that are kept
    struct guard *guard;   // NULL in the pool
    struct link by_age, by_size;
};

// At least `size` bytes, in whole pages. NULL if the process is running short of mappings or address space.
struct block *block_take(size_t size);
void block_give_back(struct block *block);
struct block *block_at(uintptr_t address);
// After the limit on the address space has been changed.
void blocks_fit_address_space(void);

// Lets a kernel that has overrun go on without harm, and undoes that.
bool block_open_guards(const struct block *block);
void block_close_guards(const struct block *block);
