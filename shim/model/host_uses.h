// Host memory that OpenCL still needs after the call that named it has returned.
#pragma once

#include "model/object.h"

enum host_use_kind {
    HOST_USE_SOURCE,      // of a non-blocking command
    HOST_USE_DESTINATION, // likewise
    HOST_USE_BACKING,     // of a CL_MEM_USE_HOST_PTR object
    HOST_USE_MAPPING,     // the driver's memory, lent to the program
};

struct host_use {
    struct interval range;
    enum host_use_kind kind;
    bool is_in_heap;
    struct command *command; // for a source or a destination
    struct object *memory;   // otherwise
};

struct host_use *host_use_begin(enum host_use_kind kind, uintptr_t start, size_t size, struct command *command,
                                struct object *memory);
// Accepts NULL.
void host_use_end(struct host_use *use);
// The use after `previous` (NULL: the first) that overlaps the range.
struct host_use *host_use_next(uintptr_t start, size_t size, const struct host_use *previous);

// Otherwise it may have been unmapped or protected since, as another thread's stack may.
bool host_use_is_surely_readable(const struct host_use *use);

// Whether OpenCL itself may change a range.
bool host_range_may_be_written(uintptr_t start, size_t size);
void host_range_will_be_written(uintptr_t start, size_t size);
// The newest command at the last time that OpenCL was given, to write, memory that a pending command reads.
extern uint64_t sources_disturbed_at;

// Readable without the lock, so that munmap need not take it for nothing.
extern _Atomic size_t host_uses_outside_heap;
