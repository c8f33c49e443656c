// Walking this thread's native stack with libunwind.
#pragma once

#include "base/stacks.h"

#include <ucontext.h>

// Loads libunwind. Uses the dynamic linker, so the lock must not be held.
void unwind_load(void);

// Return addresses from the caller outwards, without clsan's own. This is the fast way.
size_t unwind_program_returns(uintptr_t *addresses, size_t capacity);

// Frames from a signal's context outwards, or from the caller if that is NULL. Safe in a signal handler.
size_t unwind_frames(const ucontext_t *context, struct unwound_frame *frames, size_t capacity);

// From the caller outwards, up to the first frame that lies beyond an address. Each frame costs two system calls.
size_t unwind_frames_past(uintptr_t address, struct unwound_frame *frames, size_t capacity);
// If the code has none, the frames beyond it are libunwind's guess.
bool unwind_has_tables(uintptr_t instruction);
