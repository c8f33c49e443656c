// Reading the program's memory at an address that may not be readable.
#pragma once

#include "base/common.h"

#include <sys/uio.h>

// Copies as many leading bytes as can be read, and returns how many that were.
size_t peek_parts(void *into, size_t size, const struct iovec *parts, size_t count);

static inline size_t peek_some(void *into, const void *address, size_t size) {
    return peek_parts(into, size, &(struct iovec){(void *)address, size}, 1);
}

static inline bool peek(void *into, const void *address, size_t size) {
    return peek_some(into, address, size) == size;
}
