// What the program has declared the memory at an address to be. The caller holds the lock, which may be let go.
#pragma once

#include "base/data_types.h"

struct host_data {
    const struct data_type *type; // NULL if it is not known, or the program has it as several
    const char *name;             // of the variable
    bool is_certain;              // it is not merely what a pointer says, which may be stale
};

// This walks the stack. `caller` is the return address into the program.
struct host_data host_data_at(uintptr_t address, size_t size, const void *caller);
// The same, but only for the first few calls with one key, so that a loop does not pay for it.
struct host_data host_data_at_first(uint64_t key, uintptr_t address, size_t size, const void *caller);
