// The one way in which clsan reads a device's memory. A read is enqueued, and what it brings is handed over at some
// later call, so that the program never waits for a command on clsan's account.
#pragma once

#include "model/calls.h"

struct read_request {
    struct object *context;
    const struct object *device;
    const struct call *ahead_of; // an enqueue whose queue and wait list to use, or NULL for the side queue
    cl_mem buffer;               // or NULL...
    const void *shared;          // ...for shared memory
    bool needs_copy;             // because the host may not read the buffer
    size_t offset, size;
};

// `bytes` is NULL if they could not be read. It may let go of the lock, and begin another read.
typedef void read_handler(void *owner, const uint8_t *bytes);

// If this returns true, the handler will be called once, unless the process ends first.
bool readback_begin(const struct read_request *request, read_handler *handler, void *owner);
// For an answer that clsan cannot go on without. On a busy device it gives up after two seconds.
bool readback_now(const struct read_request *request, void *into);

// Hands over the reads that are complete. It waits for others only while the program has no command in their way.
void readbacks_collect(void);
// Waits a second more, and says so if any is still missing.
void readbacks_collect_at_exit(void);
bool readbacks_are_pending(void);
// Gives up those that would keep a context alive.
void readbacks_abandon(const struct object *context);
void readbacks_after_fork(void);

// All that the program has lost to beginning and collecting them.
uint64_t readbacks_cost_ns(void);
