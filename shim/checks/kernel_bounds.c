// Overruns that the source shows beforehand, in memory that has no guard page at its end.
#include "checks/subjects.h"

#include "base/options.h"
#include "exact/exact.h"
#include "guard/guard.h"
#include "guard/overrun.h"
#include "objects/accesses.h"
#include "objects/kernel_source.h"

void check_kernel_bounds(struct call *call) {
    const struct command *launch = call->command;
    for (size_t i = 0; launch && options.kernels != KERNELS_OFF && i < launch->signature->count; i++) {
        const struct object *memory = call->kernel->kernel.arguments[i].object;
        size_t element = launch->signature->parameters[i].size;
        if (!memory || !element || !object_is_memory(memory) || !launch->work.global[0] ||
            guard_has_pages_after(memory))
            continue;
        uint64_t start = argument_access(call->command, &call->kernel->kernel, i).start, size = memory->memory.size;
        uint64_t first = saturating_add(start, saturating_multiply(launch->work.offset[0], element));
        if (saturating_add(first, saturating_multiply(launch->work.global[0], element)) <= size || exact_covers(call))
            continue;
        struct parameter_use use = parameter_use(call->kernel, i);
        if (larger(use.reads, use.writes) != TOUCH_EVERY_ITEM)
            continue;
        struct finding *finding = overrun_finding(launch, i, memory, (int64_t)larger(first, size),
                                                  use.writes == TOUCH_EVERY_ITEM ? "writes" : "reads");
        finding_note(finding, "note", "the source shows it: every work-item uses the element at its get_global_id(0)");
        finding_close(finding);
    }
}
