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

struct padding_account {
    struct attachment attachment;
    uint64_t cost; // of the device's memory
};

static const struct attachment_kind account_kind = {sizeof(struct padding_account)};

static bool has_room_for_padding(const struct object *context, const struct padding_account *account, size_t size) {
    const struct device *device = &context->held[0]->device;
    bool breaks_constant_limit = size <= device->max_constant && size + PADDING > device->max_constant;
    // Drivers that allocate lazily would fail later, where there is no second try.
    return context->held_count == 1 && saturating_add(size, PADDING) <= device->max_allocation &&
           !breaks_constant_limit && context->as_context.memory_in_use + size < device->global_memory / 4 * 3 &&
           account->cost + cost_of_padding(size) <= device->global_memory / PADDING_ONE_PART_IN;
}

OUT_OF_LINE struct guard *add_padding(struct call *call, size_t size, const void *contents) {
    struct padding_account *account = attachment_for(call->objects[0]->held[0], &account_kind);
    if (!has_room_for_padding(call->objects[0], account, size))
        return NULL;
    size_t padding = PADDING, rest_of_page = -((uintptr_t)contents + size) % (4 * KIB);
    void *staging = NULL;
    // The driver copies the padding's worth too. Reading on to the end of a page is harmless, and saves a large copy.
    if (contents && size > LARGEST_STAGED && rest_of_page >= LEAST_PADDING && heap_allocator == ALLOCATOR_GLIBC) {
        padding = rest_of_page;
    } else if (contents) {
        if (!(staging = pages_map(size + padding)))
            return NULL;
        copy_unlocked(staging, contents, size);
        call_alter(call, CALL_PARAMETER(call, "host_ptr"), (uintptr_t)staging);
    }
    struct guard *guard = new_guard(GUARD_DEVICE_PADDING);
    guard->tail = padding;
    guard->account = account;
    account->cost += guard->padding_cost = cost_of_padding(size);
    guard->staging = staging;
    guard->staging_size = size + padding;
    call_alter(call, CALL_PARAMETER(call, "size"), size + padding);
    return guard;
}

void padding_refund(const struct guard *guard) {
    guard->account->cost -= guard->padding_cost;
}
