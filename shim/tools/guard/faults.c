// A fault on a guard page: says whose it is, opens the pages, and lets the access be tried again.
#include "tools/guard/internal.h"

#include "base/lock.h"
#include "base/process.h"
#include "describe/notes.h"
#include "describe/overrun.h"
#include "device/quirks.h"
#include "stack/unwind.h"

#include <unistd.h>

static const struct suspect *suspect_like(const struct guard *guard, const struct command *launch) {
    for (const struct suspect *suspect = guard->suspects; suspect < guard->suspects + guard->suspect_count; suspect++)
        if (suspect->command->site == launch->site && suspect->command->signature == launch->signature)
            return suspect;
    return NULL;
}

static cl_int execution_status(struct command *command) {
    cl_event event = command->event;
    cl_int status = CL_QUEUED;
    // Meanwhile nobody else may release the event.
    command->event = NULL;
    DRIVER_ASK(clGetEventInfo, &status, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    command_put_event_back(command, event);
    return status;
}

// The launch that the driver says is running, pinned, among those of a suspect's queue.
static struct command *running_launch(const struct guard *guard, const struct object *queue) {
    for (struct command *command = (struct command *)queue->queue.pending.first; command;
         command = (struct command *)command->link.next) {
        if (!command->event || !command->kernel || !suspect_like(guard, command))
            continue;
        cl_int status = execution_status(command_pin(command));
        if (status == CL_RUNNING)
            return command;
        bool is_listed = !command->awaited;
        command_unpin(command);
        if (!is_listed)
            break;
    }
    return NULL;
}

static bool may_be_running(const struct command *command) {
    return !command->awaited && !command_was_seen_to_end(command);
}

// The launch, pinned, if only one of the suspects and `in_progress` can be running.
static struct command *only_unfinished_launch(const struct guard *guard, struct command *in_progress) {
    struct command *found = in_progress;
    for (size_t i = 0; i < guard->suspect_count; i++) {
        struct command *command = guard->suspects[i].command;
        if (!may_be_running(command) || command == found)
            continue;
        if (found)
            return NULL;
        found = command;
    }
    return found ? command_pin(found) : NULL;
}

static struct command *faulting_launch(const struct guard *guard, struct command *in_progress) {
    if (!quirks_of(guard->root)->answers_inside_kernels)
        return only_unfinished_launch(guard, in_progress);
    struct command *launch = NULL;
    for (size_t i = 0; i < guard->suspect_count && !launch; i++)
        launch = running_launch(guard, guard->suspects[i].command->queue);
    if (!launch && in_progress)
        return command_pin(in_progress);
    // Otherwise another thread is asking about its event, or that has been left to a callback.
    for (size_t i = 0; i < guard->suspect_count && !launch; i++)
        if (may_be_running(guard->suspects[i].command) && !guard->suspects[i].command->event)
            launch = command_pin(guard->suspects[i].command);
    return launch;
}

static void report_stranger(const struct guard *guard, int64_t offset, const char *verb, const ucontext_t *context) {
    const struct object *root = guard->root;
    bool by_kernel = whereabouts.in_driver;
    struct finding *finding =
        finding_open(by_kernel ? RULE_KERNEL_OUT_OF_BOUNDS : RULE_BUFFER_OVERFLOW, site_of_signal(context), 0,
                     "%s %s at offset %ld of the %zu-byte %s%s", by_kernel ? "a command" : "the host", verb, offset,
                     root->memory.size, object_name(root).text, by_kernel ? "" : ", through a mapping");
    finding_note_object(finding, root);
    if (by_kernel)
        finding_note_pending(finding, "in flight", NULL);
    finding_close(finding);
}

struct fault {
    struct guard *guard;
    uintptr_t address;
    const ucontext_t *context;
};

static void report_fault(void *data) {
    const struct fault *fault = data;
    const struct guard *guard = fault->guard;
    const ucontext_t *context = fault->context;
    const char *verb = fault_is_write(context) ? "writes" : "reads";
    int64_t offset = (int64_t)(fault->address - (uintptr_t)guard->data);
    struct suspect newest = suspect_in_progress(guard);
    if (newest.command)
        command_pin(newest.command);
    object_pin(newest.memory);
    struct command *launch = whereabouts.in_driver ? faulting_launch(guard, newest.command) : NULL;
    const struct suspect *suspect = !launch ? NULL : launch == newest.command ? &newest : suspect_like(guard, launch);
    if (!suspect) {
        report_stranger(guard, offset, verb, context);
    } else {
        // A loop that runs over the end goes through the slack first.
        for (size_t size = guard->root->memory.size, i = guard->tail; offset > 0 && i--;)
            offset = guard->data[size + i] != CANARY ? (int64_t)(size + i) : offset;
        struct finding *finding = overrun_finding(launch, suspect->argument, suspect->memory,
                                                  offset - (int64_t)suspect->memory->memory.root_offset, verb);
        finding_outcome(finding, "The access went to spare memory, and the kernel went on.");
        finding_close(finding);
    }
    command_unpin(launch);
    command_unpin(newest.command);
    object_unpin(newest.memory);
    findings_issue();
}

bool guard_take_fault(const siginfo_t *info, ucontext_t *context) {
    uintptr_t address = (uintptr_t)info->si_addr;
    if (info->si_code != SEGV_ACCERR || lock_is_mine() || getpid() != process.pid)
        return false;
    lock();
    struct block *block = block_at(address);
    struct guard *guard = block && (address < block->start || address >= block->end) ? block->guard : NULL;
    bool is_first = guard && !guard->is_breached, taken = guard && block_open_guards(block);
    if (taken && is_first) {
        guard->is_breached = true;
        with_own_stack(report_fault, &(struct fault){guard, address, context});
    }
    unlock();
    return taken;
}
