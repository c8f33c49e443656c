#include "base/arena.h"

#include "base/lock.h"
#include "base/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GRAIN = 16, FINE_CLASSES = 32, CLASSES = FINE_CLASSES + 8 };
#define LARGEST_CLASS (64 * KIB)
#define SLAB_SIZE (256 * KIB)
#define LARGEST_RESERVE (32 * MIB)

struct header {
    size_t size;
    struct header *next_free;
};

static struct header *free_blocks[CLASSES];
// The first needs no mapping, in a process that only starts threads.
static _Alignas(GRAIN) char first_slab[SLAB_SIZE];
static char *slab = first_slab;
static size_t slab_left = SLAB_SIZE;

// Keeps clsan going in a process that has used up its address space.
static char *reserve;
static size_t reserve_size, reserve_used;
static struct header *freed_in_reserve;
_Atomic bool arena_is_running_out;

void *pages_map(size_t size) {
    long pages =
        syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == -1 ? NULL : (void *)pages;
}

void pages_unmap(void *pages, size_t size) {
    syscall(SYS_munmap, pages, size);
}

size_t address_space_share(void) {
    struct rlimit space;
    return getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY ? space.rlim_cur / 32 : SIZE_MAX;
}

void arena_make_reserve(void) {
    size_t size = smaller(LARGEST_RESERVE, address_space_share());
    if (!reserve && (reserve = pages_map(size)))
        reserve_size = size;
}

static struct header *draw_on_reserve(size_t size) {
    for (struct header **link = &freed_in_reserve, *block; (block = *link); link = &block->next_free) {
        if (block->size == size) {
            *link = block->next_free;
            return memset(block, 0, size);
        }
    }
    if (size > reserve_size - reserve_used) {
        output_notice("out of memory");
        abort();
    }
    reserve_used += size;
    if (reserve_used > reserve_size / 2)
        arena_is_running_out = true;
    return (struct header *)(reserve + reserve_used - size);
}

static COLD void *map_or_draw_on_reserve(size_t size) {
    void *pages = pages_map(size);
    return pages ? pages : draw_on_reserve(size);
}

// Rounds the size up to its class: multiples of the grain, then powers of two.
static size_t size_class(size_t *size) {
    *size = round_up(*size, GRAIN);
    if (LIKELY(*size <= (size_t)GRAIN * FINE_CLASSES))
        return *size / GRAIN;
    size_t class = FINE_CLASSES, rounded = (size_t)GRAIN * FINE_CLASSES;
    for (; rounded < *size; rounded *= 2)
        class ++;
    *size = rounded;
    return class;
}

void *arena_allocate(size_t size) {
    ASSERT_LOCKED();
    struct header *block;
    size += sizeof *block;
    if (UNLIKELY(size > LARGEST_CLASS)) {
        size = round_up(size, GRAIN);
        block = map_or_draw_on_reserve(size);
    } else {
        size_t class = size_class(&size);
        if (LIKELY(block = free_blocks[class])) {
            free_blocks[class] = block->next_free;
            memset(block, 0, size);
        } else {
            if (slab_left < size)
                slab = map_or_draw_on_reserve(slab_left = SLAB_SIZE);
            block = (struct header *)slab;
            slab += size;
            slab_left -= size;
        }
    }
    block->size = size;
    return block + 1;
}

void arena_free(const void *block) {
    ASSERT_LOCKED();
    if (!block)
        return;
    struct header *header = (struct header *)block - 1;
    if (LIKELY(header->size <= LARGEST_CLASS)) {
        size_t class = size_class(&header->size);
        header->next_free = free_blocks[class];
        free_blocks[class] = header;
    } else if ((uintptr_t)header - (uintptr_t)reserve >= reserve_size) {
        pages_unmap(header, header->size);
    } else {
        header->next_free = freed_in_reserve;
        freed_in_reserve = header;
    }
}
