// Reading the program's memory at an address that may not be readable.
#pragma once

#include "base/common.h"

// Copies as many leading bytes as can be read, and returns how many that were.
size_t peek_some(void *into, const void *address, size_t size);

static inline bool peek(void *into, const void *address, size_t size) {
    return peek_some(into, address, size) == size;
}
