#include "stack/known_stacks.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/linker.h"
#include "stack/unwind.h"

// Learning a stack costs as much as a hundred walks.
enum { WALKS_BEFORE_LEARNING = 100, MOST_KNOWN = 4096, MOST_OWN_FRAMES = 16 };

struct slot {
    size_t distance;   // from the anchor
    uintptr_t address; // that is returned to
};

// The first stack with a caller and a depth is filed under those. Any other is filed under the key of the one that it
// would be taken for, mixed with the first return address in which it differs from that one.
struct known_stack {
    struct table_entry entry;
    const void *caller;
    size_t depth;
    struct native_stack stack;
    struct slot slots[CALL_DEPTH];
};

static struct table known_stacks;

// 0 on a stack that is not the thread's own, whose end is not known.
static size_t depth_of(const void *anchor) {
    uintptr_t at = (uintptr_t)anchor;
    return LIKELY(at >= thread_stack.low && at < thread_stack.high) ? thread_stack.high - at : 0;
}

static __attribute__((no_sanitize("address"))) uintptr_t address_in(const struct slot *slot, const char *anchor) {
    return *(const uintptr_t *)(anchor + slot->distance);
}

// NULL if every return address is in its place.
static const struct slot *first_difference(const struct known_stack *known, const void *anchor) {
    for (const struct slot *slot = known->slots, *end = slot + known->stack.count; slot < end; slot++)
        if (UNLIKELY(address_in(slot, anchor) != slot->address))
            return slot;
    return NULL;
}

// If the stack is not known, `key` is left as the one to file it under.
static inline struct known_stack *find(const void *caller, const void *anchor, uint64_t *key) {
    size_t depth = depth_of(anchor);
    *key = hash_mix((uintptr_t)caller, depth << 32);
    for (struct known_stack *known; LIKELY(known = (struct known_stack *)table_find(&known_stacks, *key));) {
        if (UNLIKELY(known->caller != caller || known->depth != depth))
            return NULL;
        const struct slot *difference = first_difference(known, anchor);
        if (LIKELY(!difference))
            return known;
        *key = hash_mix(*key, address_in(difference, anchor));
    }
    return NULL;
}

struct native_stack *known_stack_here(const void *caller, const void *anchor) {
    uint64_t key;
    struct known_stack *known = find(caller, anchor, &key);
    return known ? &known->stack : NULL;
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
    return found == known->stack.count && !first_difference(known, anchor);
}

void known_stack_consider(const void *caller, const void *anchor, const struct native_stack *stack) {
    // A count stays at the mark after a failure, so that a stack that cannot be learnt is tried once.
    static uint8_t walks[4 * MOST_KNOWN];
    uint64_t key;
    if (!depth_of(anchor) || known_stacks.count == MOST_KNOWN || find(caller, anchor, &key))
        return;
    uint8_t *count = &walks[key % COUNT_OF(walks)];
    if (*count == WALKS_BEFORE_LEARNING || ++*count < WALKS_BEFORE_LEARNING || table_find(&known_stacks, key))
        return;
    struct known_stack known = {.entry.key = key, .caller = caller, .depth = depth_of(anchor), .stack = *stack};
    if (find_distances(&known, anchor)) {
        table_insert(&known_stacks, arena_copy(&known, sizeof known));
        *count = 0;
    }
}
