// Tells whether the source of a non-blocking write has changed.
#pragma once

#include "model/host_uses.h"

// Of all its bytes, or of samples if they are many. 0 if they cannot be read.
uint64_t source_checksum(const struct host_use *use);
