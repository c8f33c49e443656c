// Tells whether the source of a non-blocking write has changed.
#pragma once

#include "model/host_uses.h"

// Of all its bytes, or of samples if they are many. Unless they are known to be readable, that takes a system call, and
// gives 0 if they are not.
uint64_t source_checksum(const struct host_use *use, bool is_readable);
