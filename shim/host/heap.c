// Blocks fall into three tiers by size. Each tier divides memory into cells no larger than its smallest block,
// so at most one block starts in a cell, and a pointer's block is a bounded walk back from the pointer's cell.
#include "host/heap.h"

#include "base/arena.h"
#include "base/linker.h"
#include "base/peek.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALL_BITS = 4, MEDIUM_BITS = 12, LARGE_BITS = 21, REGION_BITS = 24, TABLE_BITS = 12, ADDRESS_BITS = 48 };
enum tier { SMALL, MEDIUM, LARGE, TIERS };
static const unsigned cell_bits[TIERS] = {SMALL_BITS, MEDIUM_BITS, LARGE_BITS};

// A cell holds, from its low end: the state, the block's offset in the cell in units of 16 bytes, and its size.
enum { LIVE = 1, FREED = 2, WATCHED = 4, STATE_BITS = 3 };

struct region {
    uint16_t small[1 << (REGION_BITS - SMALL_BITS)];
    uint64_t medium[1 << (REGION_BITS - MEDIUM_BITS)];
    uint64_t large[1 << (REGION_BITS - LARGE_BITS)];
};

enum allocator heap_allocator;
_Atomic bool heap_has_unseen_users;
size_t (*heap_usable_size)(void *block);

static void *_Atomic tables[1 << (ADDRESS_BITS - REGION_BITS - TABLE_BITS)];
static _Atomic size_t largest_block;

static OUT_OF_LINE void *install(void *_Atomic *slot, size_t size) {
    void *fresh = pages_map(size), *present = NULL;
    if (!fresh) {
        heap_has_unseen_users = true;
        return NULL;
    }
    madvise(fresh, size, MADV_NOHUGEPAGE);
    if (atomic_compare_exchange_strong(slot, &present, fresh))
        return fresh;
    pages_unmap(fresh, size);
    return present;
}

static inline struct region *region_at(uintptr_t address, bool create) {
    if (address >> ADDRESS_BITS)
        return NULL;
    void *_Atomic *slot = &tables[address >> (REGION_BITS + TABLE_BITS)];
    void *_Atomic *table = *slot;
    if (UNLIKELY(!table) && (!create || !(table = install(slot, sizeof(void *) << TABLE_BITS))))
        return NULL;
    slot = &table[address >> REGION_BITS & ((1 << TABLE_BITS) - 1)];
    struct region *region = *slot;
    return region || !create ? region : install(slot, sizeof *region);
}

static inline size_t cell_index(enum tier tier, uintptr_t address) {
    return (address & ((1 << REGION_BITS) - 1)) >> cell_bits[tier];
}

static inline uint64_t load_cell(const struct region *region, enum tier tier, uintptr_t address) {
    size_t index = cell_index(tier, address);
    if (tier == SMALL)
        return __atomic_load_n(&region->small[index], __ATOMIC_RELAXED);
    return __atomic_load_n(tier == MEDIUM ? &region->medium[index] : &region->large[index], __ATOMIC_RELAXED);
}

static inline void store_cell(struct region *region, enum tier tier, uintptr_t address, uint64_t cell) {
    size_t index = cell_index(tier, address);
    if (tier == SMALL)
        __atomic_store_n(&region->small[index], cell, __ATOMIC_RELAXED);
    else
        __atomic_store_n(tier == MEDIUM ? &region->medium[index] : &region->large[index], cell, __ATOMIC_RELAXED);
}

static inline uint64_t pack(enum tier tier, uintptr_t start, size_t size, unsigned state) {
    uint64_t offset = (start & ((1U << cell_bits[tier]) - 1)) >> SMALL_BITS;
    return (size << (cell_bits[tier] - SMALL_BITS) | offset) << STATE_BITS | state;
}

static inline struct heap_block unpack(enum tier tier, uintptr_t address, uint64_t cell) {
    unsigned offset_bits = cell_bits[tier] - SMALL_BITS;
    uint64_t offset = cell >> STATE_BITS & ((1U << offset_bits) - 1);
    return (struct heap_block){.start = (address >> cell_bits[tier] << cell_bits[tier]) + (offset << SMALL_BITS),
                               .size = cell >> (STATE_BITS + offset_bits),
                               .freed = cell & FREED,
                               .watched = cell & WATCHED};
}

static inline enum tier tier_of(size_t size) {
    return size >> MEDIUM_BITS == 0 ? SMALL : size >> LARGE_BITS == 0 ? MEDIUM : LARGE;
}

// Where a small block that starts there is noted, if that place exists already.
static inline uint16_t *small_cell_at(uintptr_t address) {
    const uintptr_t usual_bits = ((uintptr_t)1 << ADDRESS_BITS) - (1 << SMALL_BITS);
    struct region *region = UNLIKELY(address & ~usual_bits) ? NULL : region_at(address, false);
    return LIKELY(region) ? &region->small[cell_index(SMALL, address)] : NULL;
}

static OUT_OF_LINE void *note_any_block(void *start, size_t size) {
    uintptr_t address = (uintptr_t)start;
    // Some allocators align blocks of a few bytes to 8. Those go untracked.
    struct region *region = start && address % (1 << SMALL_BITS) == 0 ? region_at(address, true) : NULL;
    enum tier tier = tier_of(size);
    if (!region)
        return start;
    store_cell(region, tier, address, pack(tier, address, size, LIVE));
    if (size > largest_block)
        largest_block = size;
    return start;
}

void *heap_note_allocated(void *start, size_t size) {
    uint16_t *cell = small_cell_at((uintptr_t)start);
    if (UNLIKELY(!cell || !start || tier_of(size) != SMALL))
        return note_any_block(start, size);
    __atomic_store_n(cell, pack(SMALL, 0, size, LIVE), __ATOMIC_RELAXED);
    return start;
}

bool heap_note_plainly_freed(const void *start) {
    uint16_t *cell = small_cell_at((uintptr_t)start);
    if (!cell)
        return false;
    // Drivers free on one thread what they allocate on another, and the line should cross over only once.
    prefetch_to_write(cell);
    unsigned before = __atomic_load_n(cell, __ATOMIC_RELAXED);
    if (UNLIKELY((before & (LIVE | WATCHED)) != LIVE))
        return false;
    __atomic_store_n(cell, before ^ (LIVE | FREED), __ATOMIC_RELAXED);
    return true;
}

static inline bool mark_freed(struct region *region, enum tier tier, uintptr_t address, struct heap_block *block) {
    uint64_t cell = load_cell(region, tier, address);
    *block = unpack(tier, address, cell);
    if (!(cell & LIVE) || block->start != address)
        return false;
    store_cell(region, tier, address, (cell & ~(uint64_t)(LIVE | WATCHED)) | FREED);
    return true;
}

struct heap_block heap_note_freed(const void *start) {
    uintptr_t address = (uintptr_t)start;
    struct region *region = region_at(address, false);
    struct heap_block block;
    if (region && (mark_freed(region, SMALL, address, &block) || mark_freed(region, MEDIUM, address, &block) ||
                   mark_freed(region, LARGE, address, &block)))
        return block;
    return (struct heap_block){0};
}

void heap_watch(const struct heap_block *block) {
    enum tier tier = tier_of(block->size);
    store_cell(region_at(block->start, false), tier, block->start,
               pack(tier, block->start, block->size, LIVE | WATCHED));
}

static bool holds(const struct heap_block *block, uintptr_t address) {
    return address - block->start < larger(block->size, 1);
}

// Most cells are empty, so a walk takes a cache line of them at a time. The address is that of the line's first.
static inline bool line_is_empty(const struct region *region, enum tier tier, uintptr_t address) {
    size_t index = cell_index(tier, address);
    const uint64_t *line = tier == SMALL    ? (const uint64_t *)&region->small[index]
                           : tier == MEDIUM ? &region->medium[index]
                                            : &region->large[index];
    uint64_t any = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < CACHE_LINE / sizeof *line; i++)
        any |= __atomic_load_n(&line[i], __ATOMIC_RELAXED);
    return !any;
}

// Walks back to the nearest live block. A freed block met on the way is noted if it held the address.
static inline bool walk_back(enum tier tier, uintptr_t address, size_t reach, struct heap_block *live,
                             struct heap_block *freed) {
    const size_t step = (size_t)1 << cell_bits[tier],
                 line = step * CACHE_LINE / (tier == SMALL ? sizeof(uint16_t) : sizeof(uint64_t));
    for (uintptr_t end = (address | (step - 1)) + 1, lowest = address - smaller(address, reach); end > lowest;) {
        const struct region *region = region_at(end - 1, false);
        uintptr_t first = (end - 1) & -(region ? line : (size_t)1 << REGION_BITS);
        if (!region || line_is_empty(region, tier, first))
            end = first;
        for (; end > first; end -= step) {
            uint64_t cell = load_cell(region, tier, end - 1);
            struct heap_block block = unpack(tier, end - 1, cell);
            if (cell & LIVE && block.start <= address)
                return holds(&block, address) && (*live = block, true);
            if (block.freed && !freed->start && holds(&block, address))
                *freed = block;
        }
    }
    return false;
}

static FLATTENED bool find_live(uintptr_t address, size_t least_end, struct heap_block *live,
                                struct heap_block *freed) {
    return (walk_back(SMALL, address, 1 << MEDIUM_BITS, live, freed) && live->start + live->size >= least_end) ||
           (walk_back(MEDIUM, address, 1 << LARGE_BITS, live, freed) && live->start + live->size >= least_end) ||
           (walk_back(LARGE, address, largest_block, live, freed) && live->start + live->size >= least_end);
}

bool heap_starts_block(uintptr_t address, struct heap_block *block) {
    const struct region *region = region_at(address, false);
    for (enum tier tier = SMALL; region && tier < TIERS; tier++) {
        uint64_t cell = load_cell(region, tier, address);
        if (cell & LIVE && (*block = unpack(tier, address, cell)).start == address)
            return true;
    }
    return false;
}

// Programs go through an array in slices, and the way back to its start may be long. These are hints only.
static struct { _Atomic uintptr_t start, end; } found_lately[8];

static bool find_again(uintptr_t address, struct heap_block *block) {
    // A block that was released behind the hooks' back may have others inside it by now.
    for (size_t i = 0; i < COUNT_OF(found_lately) && !heap_has_unseen_users; i++)
        if (address >= found_lately[i].start && address < found_lately[i].end &&
            heap_starts_block(found_lately[i].start, block) && holds(block, address))
            return true;
    return false;
}

static void note_found(const struct heap_block *block) {
    static _Atomic unsigned turn;
    size_t i = turn++ % COUNT_OF(found_lately);
    atomic_store_explicit(&found_lately[i].start, block->start, memory_order_relaxed);
    atomic_store_explicit(&found_lately[i].end, block->start + block->size, memory_order_relaxed);
}

bool heap_find(uintptr_t address, struct heap_block *block) {
    struct heap_block freed = {0};
    if (heap_allocator == ALLOCATOR_UNSEEN)
        return false;
    if (heap_starts_block(address, block) || find_again(address, block))
        return true;
    if (find_live(address, 0, block, &freed)) {
        note_found(block);
        return true;
    }
    *block = freed;
    return freed.start;
}

// From the lowest to the highest address that the program has taken with sbrk or brk.
static _Atomic uintptr_t foreign_start = UINTPTR_MAX, foreign_end;

// Callers of sbrk have to take turns anyway.
void heap_note_foreign(uintptr_t start, uintptr_t end) {
    if (start >= end)
        return;
    foreign_start = smaller((uintptr_t)foreign_start, start);
    foreign_end = larger((uintptr_t)foreign_end, end);
}

// The address range of a freed block may since have been mapped for something else, except in the heaps
// that glibc never gives up: its part of the program break, and the first heap of each thread's arena.
static bool is_in_glibc_heap(uintptr_t address) {
    static const uintptr_t arena_heap_size = 64 * MIB;
    uintptr_t base = address / arena_heap_size * arena_heap_size;
    struct {
        uintptr_t arena, previous, size;
    } heap;
    if (address >= foreign_start && address < foreign_end)
        return false;
    return (address >= linker_initial_break && address < (uintptr_t)sbrk(0)) ||
           (peek(&heap, (void *)base, sizeof heap) && heap.arena - base < 128 && !heap.previous &&
            address - base < heap.size);
}

static bool glibc_header_agrees(const struct heap_block *block) {
    enum { FLAG_BITS = 7, IS_MMAPPED = 2, MOST_SLACK = 128 };
    size_t header;
    if (!peek(&header, (void *)(block->start - sizeof header), sizeof header))
        return false;
    size_t chunk = header & ~(size_t)FLAG_BITS;
    return chunk > block->size && (header & IS_MMAPPED || chunk - block->size < MOST_SLACK);
}

bool heap_confirms(const struct heap_block *block, uintptr_t address) {
    if (block->freed)
        return heap_allocator == ALLOCATOR_GLIBC && !heap_has_unseen_users && is_in_glibc_heap(address);
    // A block inside a larger one was released behind the hooks' back.
    struct heap_block other, freed = {0};
    if (find_live(address, block->start + block->size + 1, &other, &freed))
        return false;
    if (heap_allocator == ALLOCATOR_GLIBC)
        return !heap_has_unseen_users || glibc_header_agrees(block);
    size_t usable = heap_usable_size((void *)block->start);
    return usable >= block->size && usable <= 2 * block->size + 4 * KIB;
}
