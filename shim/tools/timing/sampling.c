#include "tools/timing/sampling.h"

#include "base/arena.h"
#include "model/kernels.h"

// A long command hides the price of its event. After one, as many of its kind are timed as at the start.
enum { FIRST_TIMED = 32, ONE_IN = 24, LONG_NS = 200000 };

// Commands that are expected to take alike: of one kernel or function, from one site, and within twice the size.
struct command_kind {
    struct table_entry entry;
    uint64_t latest_ns;
    unsigned short_in_a_row;
};

static struct table kinds;

static struct command_kind *kind_for(const struct call *call) {
    const struct command *command = call->command;
    uint64_t size = call->kernel ? work_items(&command->work) : call->transfer.bytes;
    uint64_t key = hash_mix(hash_pair(call->kernel ? command->signature->name->id : 0, (uintptr_t)call->site),
                            __builtin_clzl(size | 1) << 16 | call->function);
    struct command_kind *kind = (struct command_kind *)table_find(&kinds, key);
    if (UNLIKELY(!kind)) {
        kind = arena_copy(&(struct command_kind){.entry.key = key}, sizeof *kind);
        table_insert(&kinds, &kind->entry);
    }
    return kind;
}

bool sampling_skips(const struct call *call) {
    static uint64_t draws;
    call->command->kind = kind_for(call);
    // A fixed stride could keep step with a loop.
    return call->command->kind->short_in_a_row >= FIRST_TIMED && (hash_pair(++draws, ONE_IN) >> 32) % ONE_IN;
}

void sampling_learn(const struct command *command, uint64_t duration_ns) {
    struct command_kind *kind = command->kind;
    kind->latest_ns = duration_ns;
    kind->short_in_a_row = duration_ns < LONG_NS ? smaller(kind->short_in_a_row + 1, FIRST_TIMED) : 0;
}

uint64_t sampling_estimate_ns(const struct command *command) {
    return command->kind ? command->kind->latest_ns : 0;
}
