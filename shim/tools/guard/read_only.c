// A kernel's stores into a CL_MEM_READ_ONLY buffer. For a kernel's first launches with one as a parameter that is not
// const, the buffer is read before and after, in the launch's own queue, and the two copies are compared later.
#include "tools/guard/internal.h"

#include "base/arena.h"
#include "base/lock.h"
#include "describe/notes.h"
#include "model/devices.h"
#include "model/kernels.h"

#define MOST_COMPARED (256 * KIB)

enum { LAUNCHES_COMPARED = 2, MOST_PENDING = 64 };

struct comparison {
    struct link link;
    struct command *launch; // pinned
    struct object *memory;  // pinned
    size_t argument, size;
    uint64_t enqueues, queue_switches; // as they were at the launch
    cl_event read;                     // of the later copy
    bool is_enqueued, is_valid;
    uint8_t copies[];
};

static struct list comparisons;

static bool is_alone(const struct call *call) {
    return !other_thread_is_enqueueing() && busy_queues.count == !!call->queue->queue.pending.count;
}

static bool may_alias(const struct memory *a, const struct memory *b) {
    uintptr_t a_start = (uintptr_t)a->host_pointer,
              b_start = b->flags & CL_MEM_USE_HOST_PTR ? (uintptr_t)b->host_pointer : b->range.start;
    return a == b || (a->flags & CL_MEM_USE_HOST_PTR && a_start < b_start + b->size && b_start < a_start + a->size);
}

static OUT_OF_LINE bool is_worth_comparing(const struct call *call, size_t index) {
    const struct kernel *kernel = &call->kernel->kernel;
    const struct object *memory = kernel->arguments[index].object;
    if (!memory || memory->kind != OBJECT_BUFFER || !(memory->memory.flags & CL_MEM_READ_ONLY) ||
        memory->memory.flags & MEM_NO_HOST_READS || kernel->signature->parameters[index].is_read_only ||
        memory->memory.root->memory.mappings.count || memory->context != call->queue->context)
        return false;
    // The same bytes may be writable by another name.
    for (size_t i = 0; i < kernel->signature->count; i++) {
        const struct object *other = kernel->arguments[i].object;
        if (other && other != memory && object_is_memory(other) &&
            may_alias(&memory->memory.root->memory, &other->memory.root->memory))
            return false;
    }
    return true;
}

static cl_int enqueue_copy(struct comparison *comparison, const struct call *call, bool after) {
    return DRIVER(clEnqueueReadBuffer, object_handle(call->queue), object_handle(comparison->memory), CL_FALSE, 0,
                  comparison->size, comparison->copies + after * comparison->size, after ? 0 : call->wait_count,
                  after || !call->wait_count ? NULL : call->waits, &comparison->read);
}

void read_only_before_launch(struct call *call) {
    const struct kernel *kernel = &call->kernel->kernel;
    if (kernel->signature->launches >= LAUNCHES_COMPARED || !call->command->follows_all_earlier ||
        call->command->is_gated || blind_spots)
        return;
    for (size_t i = 0; i < kernel->signature->count && comparisons.count < MOST_PENDING; i++) {
        if (!is_worth_comparing(call, i) || !is_alone(call))
            continue;
        struct object *memory = kernel->arguments[i].object;
        size_t size = smaller(memory->memory.size, MOST_COMPARED);
        struct comparison *comparison = arena_allocate(sizeof *comparison + 2 * size);
        *comparison = (struct comparison){
            .launch = call->command, .memory = memory, .argument = i, .size = size, .enqueues = commands_described};
        if (enqueue_copy(comparison, call, false) != CL_SUCCESS) {
            arena_free(comparison);
            continue;
        }
        command_pin(comparison->launch);
        object_pin(memory);
        list_append(&comparisons, &comparison->link);
    }
}

static void discard(struct comparison *comparison) {
    command_unpin(comparison->launch);
    object_unpin(comparison->memory);
    arena_free(comparison);
}

void read_only_after_launch(struct call *call) {
    // Those of a launch that has not returned are its own thread's, so they stay listed while the lock is let go.
    LIST_EACH (struct comparison, comparison, &comparisons, link) {
        if (comparison->launch != call->command)
            continue;
        cl_event before = comparison->read;
        bool has_both = call->status == CL_SUCCESS && comparison->enqueues == commands_described &&
                        enqueue_copy(comparison, call, true) == CL_SUCCESS;
        if (has_both)
            DRIVER(clReleaseEvent, before);
        else
            comparison->read = before;
        comparison->is_valid = has_both && comparison->enqueues == commands_described;
        comparison->queue_switches = queue_switches;
        comparison->is_enqueued = true;
    }
}

static void compare(const struct comparison *comparison) {
    const uint8_t *before = comparison->copies, *after = before + comparison->size;
    size_t at = 0;
    while (at < comparison->size && before[at] == after[at])
        at++;
    if (at == comparison->size)
        return;
    const struct command *launch = comparison->launch;
    struct finding *finding = finding_open(
        RULE_READ_ONLY_WRITTEN, launch->site, hash_mix(launch->signature->name->id, comparison->argument),
        "%s is %s, which is CL_MEM_READ_ONLY, and the kernel wrote to it at offset %zu",
        argument_name(launch->signature, comparison->argument).text, object_name(comparison->memory).text, at);
    finding_note_object(finding, comparison->memory);
    finding_note_command(finding, "launch", launch);
    finding_note(finding, "help", "the flag says what kernels do, not the host; create it CL_MEM_READ_WRITE");
    finding_close(finding);
}

static struct comparison *next_settled(void) {
    LIST_EACH (struct comparison, comparison, &comparisons, link) {
        if (comparison->is_enqueued && (comparison->launch->awaited || !comparison->launch->sequence))
            return comparison;
    }
    return NULL;
}

static void CL_CALLBACK discard_when_read(cl_event event, cl_int status, void *comparison) {
    (void)event, (void)status;
    lock();
    discard(comparison);
    unlock();
}

void read_only_check_settled(void) {
    for (struct comparison *comparison; (comparison = next_settled());) {
        list_remove(&comparisons, &comparison->link);
        cl_event read = comparison->read;
        cl_int status;
        // Only the launch was ahead of the later copy, so this wait is short. Another queue could have written since.
        if (comparison->is_valid && DRIVER(clWaitForEvents, 1, &read) == CL_SUCCESS) {
            if (comparison->queue_switches == queue_switches)
                compare(comparison);
            discard(comparison);
        } else if (DRIVER_ASK(clGetEventInfo, &status, read, CL_EVENT_COMMAND_EXECUTION_STATUS) &&
                   status <= CL_COMPLETE) {
            discard(comparison);
        } else {
            // Without the callback, the copies have to stay for good.
            call_back_when_done(comparison->launch->queue, read, discard_when_read, comparison);
        }
        DRIVER(clReleaseEvent, read);
    }
}

void read_only_after_fork(void) {
    comparisons = (struct list){0};
}
