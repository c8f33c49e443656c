// Recognises a stack that has been walked often, by finding its return addresses where they were before.
// That is several times as fast as a walk. The caller holds the lock.
#pragma once

#include "base/common.h"

enum { CALL_DEPTH = 24 };

struct native_stack {
    struct site *site; // the latest that it was part of
    uint64_t hash;
    size_t count;
    uintptr_t instructions[CALL_DEPTH]; // without clsan's own
};

// `anchor` is in the frame of the wrapper that `caller` called. NULL if the stack is not one that is known.
struct native_stack *known_stack_here(const void *caller, const void *anchor);
// After the walk that such a NULL has led to.
void known_stack_consider(const void *caller, const void *anchor, const struct native_stack *stack);
