#include "tools/timing/sampling.h"

#include "base/arena.h"
#include "model/kernels.h"

// A long command hides the price of its event. After one, as many of its kind are timed as at the start.
enum { FIRST_TIMED = 32, LONG_NS = 200000 };
// The share falls as the samples grow many.
enum { AT_FIRST_ONE_IN = 24, AT_LAST_ONE_IN = 64, SAMPLES_PER_STEP = 4 };

// Commands that are expected to take alike: of one kernel or function, from one site, and within twice the size.
struct command_kind {
    struct table_entry entry;
    uint64_t latest_ns;
    uint64_t short_in_a_row;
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
    uint64_t samples = (call->command->kind = kind_for(call))->short_in_a_row;
    uint32_t one_in = larger(AT_FIRST_ONE_IN, smaller(samples / SAMPLES_PER_STEP, AT_LAST_ONE_IN));
    // A fixed stride could keep step with a loop.
    return samples >= FIRST_TIMED && (uint32_t)(hash_pair(++draws, FIRST_TIMED) >> 32) % one_in;
}

void sampling_learn(const struct command *command, uint64_t duration_ns) {
    struct command_kind *kind = command->kind;
    kind->latest_ns = duration_ns;
    kind->short_in_a_row = duration_ns < LONG_NS ? kind->short_in_a_row + 1 : 0;
}

uint64_t sampling_estimate_ns(const struct command *command) {
    return command->kind ? command->kind->latest_ns : 0;
}
