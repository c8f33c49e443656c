#include "stack/known_stacks.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/peek.h"
#include "stack/unwind.h"

enum { MOST_KNOWN = 4096, MOST_SEARCHED_FRAMES = 256, USUAL_FRAMES = 12 };

struct slot {
    size_t distance;   // from the anchor
    uintptr_t address; // that is returned to
};

// The first stack with a caller and a depth is filed under those. Any other is filed under the key of the one that it
// would be taken for, mixed with the first return address in which it differs from that one.
struct known_stack {
    struct table_entry entry;
    struct known_stack *successor; // the one that a thread had next, the last time
    const void *caller;
    size_t depth;
    struct native_stack stack;
    struct slot slots[CALL_DEPTH];
};

static struct table known_stacks;
static uint64_t vacant_key; // where the last search ended

// 0 on a stack that is not the thread's own, whose end is not known.
static size_t depth_of(const void *anchor) {
    uintptr_t at = (uintptr_t)anchor;
    return LIKELY(stack_holds(at)) ? thread_stack.high - at : 0;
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

static OUT_OF_LINE struct known_stack *search(const void *caller, const void *anchor, size_t depth) {
    vacant_key = hash_mix((uintptr_t)caller, depth << 32);
    for (struct known_stack *known; (known = (struct known_stack *)table_find(&known_stacks, vacant_key));) {
        if (known->caller != caller || known->depth != depth)
            return NULL;
        const struct slot *difference = first_difference(known, anchor);
        if (!difference)
            return known;
        vacant_key = hash_mix(vacant_key, address_in(difference, anchor));
    }
    return NULL;
}

// Programs make their calls in the same order again and again, so the next stack can be fetched during this call.
struct native_stack *known_stack_here(const void *caller, const void *anchor) {
    static THREAD_LOCAL struct known_stack *previous;
    size_t depth = depth_of(anchor);
    struct known_stack *known = previous ? previous->successor : NULL;
    if (UNLIKELY(!known || known->caller != caller || known->depth != depth || first_difference(known, anchor))) {
        if (!(known = search(caller, anchor, depth)))
            return NULL;
        if (previous)
            previous->successor = known;
    }
    previous = known;
    const struct known_stack *next = known->successor;
    if (next && next != known) {
        __builtin_prefetch(next);
        __builtin_prefetch(&next->stack.count);
        for (size_t i = 0; i < USUAL_FRAMES; i += CACHE_LINE / sizeof(struct slot))
            __builtin_prefetch(&next->slots[i]);
    }
    return &known->stack;
}

// The stack may also hold stale copies of a return address. Its place is certain where matching the chain as early as
// possible, and as late as possible, give the same.
static bool place_slots(struct known_stack *known, const uintptr_t *words, size_t word_count) {
    static uintptr_t chain[MOST_SEARCHED_FRAMES];
    size_t length = unwind_program_returns(chain, COUNT_OF(chain)), count = known->stack.count, next = 0;
    for (size_t at = 0; at < word_count && next < count; at++)
        if (words[at] == known->stack.instructions[next] + 1)
            known->slots[next++] = (struct slot){at * sizeof *words, words[at]};
    if (next < count || length < count)
        return false;
    for (size_t at = word_count; at-- && length;)
        if (words[at] == chain[length - 1] && --length < count && known->slots[length].distance != at * sizeof *words)
            return false;
    return !length;
}

static COLD void learn(const void *caller, const void *anchor, size_t depth, const struct native_stack *stack) {
    struct known_stack *known = arena_allocate(sizeof *known);
    *known = (struct known_stack){.entry.key = vacant_key, .caller = caller, .depth = depth, .stack = *stack};
    // Memory checkers would object to a search of the stack itself, much of which is uninitialised.
    uintptr_t *words = arena_allocate(depth);
    if (peek(words, anchor, depth) && place_slots(known, words, depth / sizeof *words))
        table_insert(&known_stacks, &known->entry);
    else
        arena_free(known);
    arena_free(words);
}

void known_stack_consider(const void *caller, const void *anchor, const struct native_stack *stack) {
    static uint16_t walks[4 * MOST_KNOWN];
    size_t depth = depth_of(anchor);
    if (!depth || known_stacks.count == MOST_KNOWN || table_find(&known_stacks, vacant_key))
        return;
    // Learning costs about this many walks. After a failure, each try waits twice as long as the last.
    size_t cost = 8 + depth / KIB, count = ++walks[vacant_key % COUNT_OF(walks)];
    if (count % cost == 0 && __builtin_popcountl(count / cost) == 1)
        learn(caller, anchor, depth, stack);
}
