#include "stack/known_stacks.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/linker.h"
#include "stack/unwind.h"

// Learning a stack costs as much as some dozens of walks.
enum { BUCKETS = 2048, WAYS = 7, WALKS_BEFORE_LEARNING = 32, MOST_OWN_FRAMES = 16 };

struct known_stack {
    const void *caller;
    size_t depth;
    struct slot {
        size_t distance;   // from the anchor
        uintptr_t address; // that is returned to
    } slots[CALL_DEPTH];
    struct native_stack stack;
};

static _Alignas(CACHE_LINE) struct bucket {
    struct known_stack *ways[WAYS];
    unsigned walks;
} buckets[BUCKETS];

// 0 on a stack that is not the thread's own, whose end is not known.
static size_t depth_of(const void *anchor) {
    uintptr_t at = (uintptr_t)anchor;
    return LIKELY(at >= thread_stack.low && at < thread_stack.high) ? thread_stack.high - at : 0;
}

static struct bucket *bucket_for(const void *caller, size_t depth) {
    return &buckets[hash_mix((uintptr_t)caller, depth << 32) % BUCKETS];
}

static __attribute__((no_sanitize("address"))) bool is_in_place(const struct known_stack *known, const char *anchor) {
    uintptr_t differences = 0;
    for (const struct slot *slot = known->slots, *end = slot + known->stack.count; slot < end; slot++)
        differences |= *(const uintptr_t *)(anchor + slot->distance) ^ slot->address;
    return !differences;
}

struct native_stack *known_stack_here(const void *caller, const void *anchor) {
    size_t depth = depth_of(anchor);
    struct known_stack *const *ways = bucket_for(caller, depth)->ways;
    for (size_t i = 0; i < WAYS && ways[i]; i++)
        if (LIKELY(ways[i]->caller == caller && ways[i]->depth == depth && is_in_place(ways[i], anchor)))
            return &ways[i]->stack;
    return NULL;
}

// On x86-64 a return address lies just below its caller's stack pointer. Where it does not, nothing is learnt.
static bool find_distances(struct known_stack *known, const void *anchor) {
    static struct unwound_frame frames[CALL_DEPTH + MOST_OWN_FRAMES];
    size_t count = unwind_frames(NULL, frames, COUNT_OF(frames)), found = 0;
    for (const struct unwound_frame *frame = frames; frame < frames + count && found < known->stack.count; frame++) {
        size_t distance = frame->stack_pointer - sizeof(void *) - (uintptr_t)anchor;
        if (linker_is_clsan((void *)frame->instruction))
            continue;
        if (distance > known->depth - sizeof(void *))
            return false;
        known->slots[found] = (struct slot){distance, known->stack.instructions[found] + 1};
        found++;
    }
    return found == known->stack.count && is_in_place(known, anchor);
}

void known_stack_consider(const void *caller, const void *anchor, const struct native_stack *stack) {
    size_t depth = depth_of(anchor), way = 0;
    struct bucket *bucket = bucket_for(caller, depth);
    if (!depth || ++bucket->walks % WALKS_BEFORE_LEARNING || bucket->walks > 2 * WAYS * WALKS_BEFORE_LEARNING)
        return;
    while (way < WAYS && bucket->ways[way])
        way++;
    struct known_stack known = {.caller = caller, .depth = depth, .stack = *stack};
    if (way < WAYS && find_distances(&known, anchor))
        bucket->ways[way] = arena_copy(&known, sizeof known);
}
