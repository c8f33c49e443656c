// Reading the program's memory at an address that may not be readable.
#pragma once

#include "base/common.h"

#include <sys/uio.h>

// Copies the parts, which add up to `size`, one after another. Returns whether all of them could be read.
bool peek_parts(void *into, size_t size, const struct iovec *parts, size_t count);

static inline bool peek(void *into, const void *address, size_t size) {
    return peek_parts(into, size, &(struct iovec){(void *)address, size}, 1);
}
