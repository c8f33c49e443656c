// The program's heap blocks with their requested sizes, kept in shadow memory beside the real allocator.
// Nothing here takes a lock.
#pragma once

#include "base/common.h"

struct heap_block {
    uintptr_t start;
    size_t size;
    bool freed;
    bool watched; // OpenCL has used it, so its release needs a closer look
};

enum allocator { ALLOCATOR_UNSEEN, ALLOCATOR_GLIBC, ALLOCATOR_OTHER };

// Set once, when the malloc hooks have found out whether they see every call and what is behind them.
extern enum allocator heap_allocator;
// Code has been loaded that reaches the allocator without passing the hooks.
extern _Atomic bool heap_has_unseen_users;
extern size_t (*heap_usable_size)(void *block);

// Returns `start`, which may be NULL.
void *heap_note_allocated(void *start, size_t size);
// The quick way, for a small block that is not watched. Any other is left as it was.
bool heap_note_plainly_freed(const void *start);
// Returns the block as it was, with a start of 0 if it was not known.
struct heap_block heap_note_freed(const void *start);
// The program has moved the break itself, and has these addresses, which malloc may have had before.
void heap_note_foreign(uintptr_t start, uintptr_t end);
void heap_watch(const struct heap_block *block);

// The live block that starts exactly there.
bool heap_starts_block(uintptr_t address, struct heap_block *block);
// The live block that holds an address, or failing that a freed one.
bool heap_find(uintptr_t address, struct heap_block *block);
// Slower, and to be asked before accusing: whether the allocator bears out what the shadow says.
bool heap_confirms(const struct heap_block *block, uintptr_t address);
