// Overruns that the source shows beforehand, in memory that has no guard page at its end.
#include "checks/subjects.h"

#include "base/options.h"
#include "describe/overrun.h"
#include "model/accesses.h"
#include "model/kernels.h"
#include "tools/guard/guard.h"
#include "tools/instrument/instrument.h"

// "reads" or "writes" if the source shows that every work-item does so to the element at its id, or else NULL.
static const char *what_every_item_does(const struct call *call, size_t index) {
    if (instrument_covers(call))
        return NULL;
    struct parameter_facts use = parameter_facts(call->kernel, index);
    return use.writes == TOUCH_EVERY_ITEM ? "writes" : use.reads == TOUCH_EVERY_ITEM ? "reads" : NULL;
}

static void conclude(const struct call *call, struct finding *finding, const char *id_function) {
    call->command->is_known_to_overrun = true;
    finding_note(finding, "note", "the source shows it: every work-item uses the element at its %s(0)", id_function);
    finding_close(finding);
}

static void check_buffer(const struct call *call, size_t index, const struct object *memory, size_t element) {
    const struct work *work = &call->command->work;
    uint64_t start = argument_access(call->command, &call->kernel->kernel, index).start, size = memory->memory.size;
    uint64_t first = saturating_add(start, saturating_multiply(work->offset[0], element));
    if (saturating_add(first, saturating_multiply(work->global[0], element)) <= size)
        return;
    const char *verb = what_every_item_does(call, index);
    if (verb)
        conclude(call, overrun_finding(call->command, index, memory, (int64_t)larger(first, size), verb),
                 "get_global_id");
}

static OUT_OF_LINE void check_local_buffer(const struct call *call, size_t index, size_t size, size_t element) {
    const struct command *launch = call->command;
    if (!launch->work.has_local || smaller(launch->work.local[0], launch->work.global[0]) <= size / element)
        return;
    const char *verb = what_every_item_does(call, index);
    if (!verb)
        return;
    struct overrun overrun = {.launch = launch,
                              .argument = index,
                              .offset = (int64_t)size,
                              .verb = verb,
                              .name = launch->signature->parameters[index].name->text,
                              .kind = "local buffer",
                              .size = (int64_t)size,
                              .element = (int64_t)element};
    conclude(call, overrun_finding_about(&overrun, hash_pair(launch->signature->name->id, index)), "get_local_id");
}

void check_kernel_bounds(struct call *call) {
    const struct command *launch = call->command;
    if (!launch || options.kernels == KERNELS_OFF || work_is_empty(&launch->work))
        return;
    for (size_t i = 0; i < launch->signature->count; i++) {
        const struct argument *argument = &call->kernel->kernel.arguments[i];
        size_t element = launch->signature->parameters[i].size;
        if (!element)
            continue;
        if (argument->state == ARGUMENT_LOCAL && launch->signature->parameters[i].kind == PARAMETER_LOCAL)
            check_local_buffer(call, i, argument->size, element);
        else if (argument->object && object_is_memory(argument->object) && !guard_has_pages_after(argument->object))
            check_buffer(call, i, argument->object, element);
    }
}
