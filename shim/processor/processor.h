// All that is particular to a processor is in this folder. Each has a header that defines these, and a part of each
// assembly file.
#pragma once

#include <elf.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct unwound_frame {
    uintptr_t instruction; // inside the call, or the instruction that a signal interrupted
    uintptr_t stack_pointer, frame_pointer;
};

static inline void prefetch_to_write(const void *address);
// A short rest in a loop that polls, which leaves the cache line to the thread that is waited for.
static inline void pause_in_spin(void);
static inline bool is_function_relocation(uint32_t type);

static inline struct unwound_frame interrupted_frame(const ucontext_t *context);
static inline bool fault_is_write(const ucontext_t *context);
// Undoes a call that has led to no code. `read` copies memory that may not be there.
static inline bool return_to_caller(ucontext_t *context, bool (*read)(void *into, const void *from, size_t size));

static inline char *signal_frame_start(siginfo_t *info, ucontext_t *context);
// After the frame has been moved.
static inline void signal_frame_mend(ucontext_t *context, ptrdiff_t shift);

#if defined(__x86_64__)
#include "processor/x86_64.h"
#elif defined(__aarch64__)
#include "processor/aarch64.h"
#else
#error "clsan supports x86-64 and AArch64"
#endif
