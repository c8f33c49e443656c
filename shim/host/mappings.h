// What the kernel has mapped into this process.
#pragma once

#include "base/common.h"

enum obstacle { OBSTACLE_NONE, OBSTACLE_UNMAPPED, OBSTACLE_NO_ACCESS, OBSTACLE_READ_ONLY };

struct reach {
    size_t bytes; // that can be accessed, up to the number asked for
    enum obstacle obstacle;
};

// Only success is remembered: an obstacle is always fresh from the kernel. The caller holds the lock.
struct reach mappings_reach(uintptr_t address, size_t size, bool write);
// Takes no lock.
void mappings_forget(uintptr_t address, size_t size);
