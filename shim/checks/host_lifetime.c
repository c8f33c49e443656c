// Host and shared memory that is freed, changed or never waited for while a command needs it.
#include "checks/subjects.h"

#include "model/accesses.h"
#include "model/checksum.h"
#include "model/devices.h"
#include "model/host_uses.h"
#include "model/memory.h"

static struct finding *report_release(const char *function, size_t size, const struct command *command,
                                      struct site *site, const char *need) {
    struct finding *finding = finding_open(RULE_HOST_IN_USE, site, 0,
                                           "%s gives up %zu bytes that %s %s, and nothing has waited for that command",
                                           function, size, command_name(command).text, need);
    finding_note_command(finding, "command", command);
    finding_note(finding, "help", "wait for the command's event, or call clFinish, first");
    finding_outcome(finding, "The memory was left in place.");
    return finding;
}

bool check_host_release(const char *function, uintptr_t start, size_t size, const void *caller) {
    for (struct host_use *use = NULL; !(blind_spots & BLIND_TO_WAITS) && (use = host_use_next(start, size, use));) {
        struct object *memory = use->memory;
        const struct command *command = use->kind == HOST_USE_BACKING ? memory_pending_command(memory) : use->command;
        if (command && !command->awaited) {
            struct finding *finding = report_release(function, size, command, site_here(caller),
                                                     memory ? "uses through a CL_MEM_USE_HOST_PTR object"
                                                     : use->kind == HOST_USE_SOURCE ? "reads"
                                                                                    : "writes");
            finding_note_object(finding, memory);
            finding_close(finding);
            return true;
        }
    }
    return false;
}

void check_shared_free(struct call *call) {
    uintptr_t pointer = (uintptr_t)call->args.clSVMFree.pointer;
    const struct object *allocation = shared_allocation_at(pointer), *freed = freed_shared_allocation_at(pointer);
    if (!pointer || blind_spots & BLIND_TO_OBJECTS)
        return;
    if (!allocation || allocation->memory.range.start != pointer) {
        // Without SVM it does nothing, whatever it is given.
        if (call->function == FN_clSVMFree && call->objects[0] && !context_svm(call->objects[0]))
            return;
        struct finding *finding =
            call_finding(call, RULE_SHARED_POINTER, "%s is given %#lx, which %s", call->row->name, pointer,
                         allocation ? "is not the start of its allocation"
                         : freed    ? "has been freed already"
                                    : "is in no shared allocation");
        finding_note_object(finding, allocation ? allocation : freed);
        return refuse(finding, call, CL_INVALID_VALUE);
    }
    const struct command *command = memory_pending_command(allocation);
    if (!command || call->function == FN_clMemBlockingFreeINTEL || blind_spots & BLIND_TO_WAITS)
        return;
    struct finding *finding = report_release(call->row->name, allocation->memory.size, command, call->site, "uses");
    finding_note_object(finding, allocation);
    refuse(finding, call, CL_SUCCESS);
}

void check_settled_command(const struct command *command) {
    const struct host_use *source =
        command->uses[0] && command->uses[0]->kind == HOST_USE_SOURCE ? command->uses[0] : command->uses[1];
    if (!command->source_checksum || blind_spots & BLIND_TO_WAITS || command->sequence <= sources_disturbed_at)
        return;
    uint64_t checksum = source_checksum(source, host_use_is_surely_readable(source));
    if (!checksum || checksum == command->source_checksum)
        return;
    struct finding *finding =
        finding_open(RULE_SOURCE_CHANGED, command->site, 0,
                     "the %lu bytes that a non-blocking %s reads were changed before anything had waited for it",
                     source->range.end - source->range.start, function_rows[command->function].name);
    finding_note_command(finding, "command", command);
    finding_note(finding, "help",
                 "the driver may read them at any time until then; wait first, or make the call blocking");
    finding_close(finding);
}

void check_unawaited_reads(void) {
    if (blind_spots & BLIND_TO_WAITS)
        return;
    LIST_EACH (struct object, queue, &busy_queues, queue.link) {
        LIST_EACH (struct command, command, &queue->queue.pending, link) {
            const struct host_use *use = command->uses[1] ? command->uses[1] : command->uses[0];
            if (!use || use->kind != HOST_USE_DESTINATION || command->is_gated)
                continue;
            struct finding *finding = finding_open(
                RULE_UNAWAITED_READ, command->site, 0, "nothing ever waited for a non-blocking %s of %lu bytes",
                function_rows[command->function].name, use->range.end - use->range.start);
            finding_note_command(finding, "command", command);
            finding_note(finding, "help",
                         "the data is there only after clFinish or a wait for the event; clFlush and releasing the "
                         "queue do not wait");
            finding_close(finding);
        }
    }
}
