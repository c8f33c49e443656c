#include "model/enqueued_frees.h"

#include "base/arena.h"
#include "model/memory.h"
#include "model/waits.h"

struct held_back_free {
    struct link link;
    struct command *command;   // pinned
    struct object *allocation; // pinned
};

static struct list held_back;

void free_was_enqueued(const struct call *call) {
    const __auto_type args = &call->args.clEnqueueSVMFree;
    bool is_held_back = call->command->is_gated && command_waits_for_host(call->command);
    // With a callback, it is the callback that frees them.
    for (size_t i = 0; args->pointers && !args->callback && i < args->num_pointers; i++) {
        struct object *allocation = shared_allocation_at((uintptr_t)args->pointers[i]);
        if (allocation && is_held_back) {
            struct held_back_free later = {.command = command_pin(call->command), .allocation = object_pin(allocation)};
            list_append(&held_back, arena_copy(&later, sizeof later));
        } else {
            shared_allocation_freed((uintptr_t)args->pointers[i], call->site);
        }
    }
}

void frees_catch_up(void) {
    for (struct link *link = held_back.first, *next; link; link = next) {
        struct held_back_free *later = (struct held_back_free *)link;
        next = link->next;
        if (command_waits_for_host(later->command))
            continue;
        if (!later->allocation->destroyed)
            shared_allocation_freed(later->allocation->memory.range.start, later->command->site);
        list_remove(&held_back, link);
        object_unpin(later->allocation);
        command_unpin(later->command);
        arena_free(later);
    }
}
