// Makes a buffer on a device with memory of its own larger than was asked for, where there is room.
#include "tools/guard/internal.h"

#include "base/arena.h"
#include "host/heap.h"

#define LARGEST_STAGED (256 * KIB)
#define DEVICE_PAGE (2 * MIB)

enum { LEAST_PADDING = 256, PADDING_ONE_PART_IN = 64 };

// NVIDIA gives a buffer whole pages, or a share of one, so padding can double the memory that it takes.
static size_t memory_taken_by(size_t size) {
    return size > DEVICE_PAGE ? round_up(size, DEVICE_PAGE) : DEVICE_PAGE / (DEVICE_PAGE / size);
}

static size_t cost_of_padding(size_t size) {
    return larger(memory_taken_by(size + PADDING) - memory_taken_by(size), PADDING);
}

static bool has_room_for_padding(const struct object *context, size_t size) {
    const struct device *device = &context->held[0]->device;
    bool breaks_constant_limit = size <= device->max_constant && size + PADDING > device->max_constant;
    // Drivers that allocate lazily would fail later, where there is no second try.
    return context->held_count == 1 && size + PADDING <= device->max_allocation && !breaks_constant_limit &&
           context->as_context.memory_in_use + size < device->global_memory / 4 * 3 &&
           device->padding_cost + cost_of_padding(size) <= device->global_memory / PADDING_ONE_PART_IN;
}

OUT_OF_LINE bool add_padding(struct call *call, size_t size, const void *contents) {
    if (!has_room_for_padding(call->objects[0], size))
        return false;
    size_t padding = PADDING, rest_of_page = -((uintptr_t)contents + size) % (4 * KIB);
    void *staging = NULL;
    // The driver copies the padding's worth too. Reading on to the end of a page is harmless, and saves a large copy.
    if (contents && size > LARGEST_STAGED && rest_of_page >= LEAST_PADDING && heap_allocator == ALLOCATOR_GLIBC) {
        padding = rest_of_page;
    } else if (contents) {
        if (!(staging = pages_map(size + padding)))
            return false;
        copy_unlocked(staging, contents, size);
        call->forwarded.words[CALL_PARAMETER(call, "host_ptr")] = (uintptr_t)staging;
    }
    struct guard *guard = new_guard(call, GUARD_PADDING);
    guard->tail = padding;
    guard->device = &call->objects[0]->held[0]->device;
    guard->device->padding_cost += guard->padding_cost = cost_of_padding(size);
    guard->staging = staging;
    guard->staging_size = size + padding;
    call->forwarded.words[CALL_PARAMETER(call, "size")] = size + padding;
    return true;
}
