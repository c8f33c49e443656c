// clsan's own memory. It stays apart from malloc, whose heap the program may have corrupted.
#pragma once

#include "base/common.h"

#include <stdbool.h>

// Zeroed pages straight from the kernel, or NULL. These need no lock and bypass every interposer.
void *pages_map(size_t size);
void pages_unmap(void *pages, size_t size);

// What each of clsan's larger uses may take under RLIMIT_AS: a 32nd of it. SIZE_MAX if there is no limit.
size_t address_space_share(void);

// Sets memory aside, for when the process has used up its address space.
void arena_make_reserve(void);

// Zeroed memory, never NULL. The caller holds the lock.
void *arena_allocate(size_t size) __attribute__((returns_nonnull));
void arena_free(const void *block);
void *arena_copy(const void *bytes, size_t size);
char *arena_copy_string(const char *string);
char *arena_join(const char *first, const char *second);
// Moves a block to a larger one; the new part is zero.
void *arena_grow(void *block, size_t old_size, size_t new_size);

// The process has no address space left, and half of what was set aside for that is gone too.
extern _Atomic bool arena_is_running_out;
