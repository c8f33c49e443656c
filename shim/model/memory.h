// Buffers, images, pipes and shared allocations: their beginnings, extents and ends.
#pragma once

#include "model/calls.h"

struct object *memory_created(struct call *call, const struct function_row *row);
void memory_destroyed(struct object *memory);
void memory_discarded(struct object *memory);

struct object *shared_allocation_created(struct call *call);
void shared_allocation_freed(uintptr_t start, struct site *site);
struct object *shared_allocation_at(uintptr_t address);
// A recently freed one that held the address, which may well belong to something else by now.
struct object *freed_shared_allocation_at(uintptr_t address);
struct object *shared_allocation_next(const struct object *previous);

// The host's memory behind a CL_MEM_USE_HOST_PTR object is gone. Without a site, it was no longer needed.
void memory_lose_backing(struct object *root, struct site *site);
// The same for all in a range that the program frees. Doing so just before releasing the object is common and harmless,
// so only a later use is a fault.
void memory_lose_backing_in(uintptr_t start, size_t size, const void *caller);
