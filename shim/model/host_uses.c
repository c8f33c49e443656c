#include "model/host_uses.h"

#include "base/arena.h"
#include "host/extent.h"
#include "host/heap.h"
#include "model/commands.h"

// Kept apart, so that a long backlog of commands that read one array is never walked.
static struct intervals sources, written;

uint64_t sources_disturbed_at;
_Atomic size_t host_uses_outside_heap;

static struct intervals *set_of(enum host_use_kind kind) {
    return kind == HOST_USE_SOURCE ? &sources : &written;
}

void host_range_will_be_written(uintptr_t start, size_t size) {
    if (intervals_next(&sources, start, start + size, NULL))
        sources_disturbed_at = newest_command;
}

struct host_use *host_use_begin(enum host_use_kind kind, uintptr_t start, size_t size, struct command *command,
                                struct object *memory) {
    struct host_use *use = arena_allocate(sizeof *use);
    *use = (struct host_use){{.start = start, .end = start + size}, kind, false, command, memory};
    if (kind != HOST_USE_SOURCE)
        host_range_will_be_written(start, size);
    intervals_insert(set_of(kind), &use->range);

    struct heap_block block;
    use->is_in_heap = heap_find(start, &block) && !block.freed;
    if (!use->is_in_heap)
        host_uses_outside_heap++;
    else if (kind != HOST_USE_MAPPING)
        heap_watch(&block);
    return use;
}

void host_use_end(struct host_use *use) {
    if (!use)
        return;
    intervals_remove(set_of(use->kind), &use->range);
    host_uses_outside_heap -= !use->is_in_heap;
    arena_free(use);
}

struct host_use *host_use_next(uintptr_t start, size_t size, const struct host_use *previous) {
    uintptr_t end = saturating_add(start, size);
    struct interval *next = NULL;
    if (!previous || previous->kind != HOST_USE_SOURCE) {
        next = intervals_next(&written, start, end, previous ? &previous->range : NULL);
        previous = NULL;
    }
    if (!next)
        next = intervals_next(&sources, start, end, previous ? &previous->range : NULL);
    return (struct host_use *)next;
}

bool host_use_is_surely_readable(const struct host_use *use) {
    // A heap block is kept from being freed.
    return use->is_in_heap ? !heap_has_protected_pages : extent_is_readable_variable(use->range.start);
}

bool host_range_may_be_written(uintptr_t start, size_t size) {
    return intervals_next(&written, start, start + size, NULL);
}
