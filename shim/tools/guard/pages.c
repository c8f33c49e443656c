#include "tools/guard/pages.h"

#include "base/arena.h"
#include "base/kernel_setting.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LEAST_POOL_LIMIT (24 * MIB)
// The pool has room for all smaller sizes.
#define SMALLEST_REFITTED (128 * KIB)
// Larger blocks are new each time from glibc's malloc too.
#define LARGEST_POOLED (32 * MIB)
// Guards cost address space only. They are wide enough for a size that was given in elements.
#define LEAST_GUARD (64 * KIB)
#define MOST_GUARD (4096 * MIB)

enum {
    TAIL_FACTOR = 8,
    SIZE_BUCKETS = 64,
    POOLED_OF_ANY_SIZE = 4,
    MOST_TRIED_FOR_FIT = 64,
    USUAL_MAPPING_LIMIT = 65530
};

static struct intervals blocks;
static size_t block_count, pool_limit = LEAST_POOL_LIMIT;
// Pages that serve no buffer: those in the pool, and those that blocks in use keep ahead of their start.
static size_t pooled_bytes, spare_bytes;
static bool pool_has_overflowed;
static struct list pool_by_age, pool_by_size[SIZE_BUCKETS];

// 0 until the first block is asked for.
static unsigned page_bits;

static size_t page_size(void) {
    return (size_t)1 << page_bits;
}

// A block takes up to three mappings, and the program keeps three quarters of all.
static size_t block_limit(void) {
    static size_t limit;
    if (limit)
        return limit;
    size_t mappings = strtoul(kernel_setting("/proc/sys/vm/max_map_count").text, NULL, 10);
    // Many more would slow down every fork and every reading of the maps.
    return limit = (mappings ? smaller(mappings, USUAL_MAPPING_LIMIT) : USUAL_MAPPING_LIMIT) / 13 + 1;
}

static bool protect(uintptr_t start, uintptr_t end, int protection) {
    return syscall(SYS_mprotect, start, end - start, protection) == 0;
}

static struct list *bucket_for(size_t size) {
    return &pool_by_size[(size >> page_bits) % SIZE_BUCKETS];
}

static size_t spare_in(const struct block *block) {
    return block->capacity - (block->end - block->start);
}

static inline void leave_pool(struct block *block) {
    list_remove(&pool_by_age, &block->by_age);
    list_remove(bucket_for(block->end - block->start), &block->by_size);
    pooled_bytes -= block->capacity;
    spare_bytes += spare_in(block);
}

static COLD void unmap_block(struct block *block) {
    spare_bytes -= spare_in(block);
    intervals_remove(&blocks, &block->range);
    pages_unmap((void *)block->range.start, block->range.end - block->range.start);
    block_count--;
    arena_free(block);
}

static OUT_OF_LINE void drop_oldest_pooled(void) {
    struct block *oldest = LIST_ITEM(pool_by_age.first, struct block, by_age);
    leave_pool(oldest);
    unmap_block(oldest);
    pool_has_overflowed = true;
}

static COLD struct block *map_block(size_t size) {
    size_t share = address_space_share();
    bool is_cramped = share != SIZE_MAX;
    if (is_cramped && block_count >= share / (3 * page_size()))
        return NULL;
    size_t front = is_cramped ? page_size() : smaller(larger(size, LEAST_GUARD), MOST_GUARD);
    size_t tail = is_cramped ? page_size() : smaller(larger(TAIL_FACTOR * size, LEAST_GUARD), MOST_GUARD);
    long base =
        syscall(SYS_mmap, NULL, front + size + tail, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == -1)
        return NULL;
    struct block *block = arena_allocate(sizeof *block);
    block->range = (struct interval){.start = base, .end = base + front + size + tail};
    block->start = base + front;
    block->end = block->start + size;
    block->capacity = size;
    if (is_cramped)
        pool_limit = smaller(LEAST_POOL_LIMIT, share);
    else if (size <= LARGEST_POOLED)
        pool_limit = larger(pool_limit, POOLED_OF_ANY_SIZE * size);
    intervals_insert(&blocks, &block->range);
    block_count++;
    if (protect(block->start, block->end, PROT_READ | PROT_WRITE))
        return block;
    unmap_block(block);
    return NULL;
}

static bool can_be_cut_to(const struct block *block, size_t size) {
    return size <= block->capacity && block->capacity <= 2 * size &&
           spare_bytes + block->capacity - size <= pool_limit / 2;
}

// When sizes vary too much for the pool to hold them all, moving a block's front guard saves new pages.
static OUT_OF_LINE struct block *refit_pooled(size_t size) {
    struct link *link = pool_by_age.last;
    for (size_t tried = 0; link && tried < MOST_TRIED_FOR_FIT; link = link->previous, tried++) {
        struct block *block = LIST_ITEM(link, struct block, by_age);
        uintptr_t start = block->end - size;
        if (!can_be_cut_to(block, size))
            continue;
        if (!(start < block->start ? protect(start, block->start, PROT_READ | PROT_WRITE)
                                   : protect(block->start, start, PROT_NONE)))
            return NULL;
        leave_pool(block);
        spare_bytes += start - block->start;
        block->start = start;
        return block;
    }
    return NULL;
}

struct block *block_take(size_t size) {
    if (UNLIKELY(!page_bits))
        page_bits = __builtin_ctz(getpagesize());
    size = align_up(size, page_size());
    for (struct link *link = bucket_for(size)->last; link; link = link->previous) {
        struct block *block = LIST_ITEM(link, struct block, by_size);
        if (LIKELY(block->end - block->start == size)) {
            leave_pool(block);
            return block;
        }
    }
    struct block *refitted = pool_has_overflowed && size >= SMALLEST_REFITTED ? refit_pooled(size) : NULL;
    if (refitted)
        return refitted;
    if (block_count >= block_limit() && pool_by_age.first)
        drop_oldest_pooled();
    return block_count < block_limit() ? map_block(size) : NULL;
}

void block_give_back(struct block *block) {
    block->guard = NULL;
    if (block->capacity > smaller(pool_limit, LARGEST_POOLED))
        return unmap_block(block);
    list_append(&pool_by_age, &block->by_age);
    list_append(bucket_for(block->end - block->start), &block->by_size);
    spare_bytes -= spare_in(block);
    for (pooled_bytes += block->capacity; pooled_bytes + spare_bytes > pool_limit && pool_by_age.first;)
        drop_oldest_pooled();
}

static void narrow_guards(struct block *block) {
    struct interval wide = block->range;
    uintptr_t start = block->start - page_size(), end = block->end + page_size();
    intervals_remove(&blocks, &block->range);
    spare_bytes -= spare_in(block);
    block->capacity = block->end - block->start;
    block->range = (struct interval){.start = start, .end = end};
    intervals_insert(&blocks, &block->range);
    pages_unmap((void *)wide.start, start - wide.start);
    pages_unmap((void *)end, wide.end - end);
}

void blocks_fit_address_space(void) {
    size_t share = address_space_share();
    if (share == SIZE_MAX)
        return;
    pool_limit = smaller(LEAST_POOL_LIMIT, share);
    while (pool_by_age.first)
        drop_oldest_pooled();
    for (struct interval *range = NULL; (range = intervals_next(&blocks, 0, UINTPTR_MAX, range));)
        narrow_guards((struct block *)range);
}

struct block *block_at(uintptr_t address) {
    return (struct block *)intervals_at(&blocks, address);
}

bool block_open_guards(const struct block *block) {
    return protect(block->range.start, block->range.end, PROT_READ | PROT_WRITE);
}

void block_close_guards(const struct block *block) {
    const uintptr_t guards[2][2] = {{block->range.start, block->start}, {block->end, block->range.end}};
    for (size_t i = 0; i < COUNT_OF(guards); i++) {
        protect(guards[i][0], guards[i][1], PROT_NONE);
        madvise((void *)guards[i][0], guards[i][1] - guards[i][0], MADV_DONTNEED);
    }
}
