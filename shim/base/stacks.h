// This thread's stack, and clsan's own stacks for when that one has little room.
#pragma once

#include "base/common.h"

// Four times what clsan's deepest work takes.
#define AMPLE_STACK (256 * KIB)

struct stack_bounds {
    uintptr_t low, high;
    uintptr_t left_at; // where the thread left it for a stack of clsan's, or 0
};
// All 0 until stack_learn_bounds, which is not safe in a signal handler.
extern THREAD_LOCAL struct stack_bounds thread_stack;
void stack_learn_bounds(void);

static inline bool stack_holds(uintptr_t address) {
    return address >= thread_stack.low && address < thread_stack.high;
}

// Whether an address is in a frame of this thread's that has not returned.
static inline bool is_on_live_stack(uintptr_t address) {
    uintptr_t here = thread_stack.left_at ? thread_stack.left_at : (uintptr_t)__builtin_frame_address(0);
    return here >= thread_stack.low && address >= here && address < thread_stack.high;
}

// False on a coroutine's or a signal's stack, whose size is not known.
static inline bool stack_is_ample(void) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here >= thread_stack.low + AMPLE_STACK && here < thread_stack.high;
}

// Calls a function on a stack of clsan's own. It takes the lock for a moment.
void with_own_stack(void (*function)(void *), void *argument);

// Not for a signal handler, whose stack may be a small part of an ample one.
static inline void with_ample_stack(void (*function)(void *), void *argument) {
    if (LIKELY(stack_is_ample()))
        function(argument);
    else
        with_own_stack(function, argument);
}
