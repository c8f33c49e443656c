// Fills new buffers with a pattern that spoils whatever is computed from it. A guarded buffer would otherwise start as
// zeros, which lets a program pass that fails without clsan.
#include "base/options.h"
#include "device/side_queues.h"
#include "device/traits.h"
#include "model/written.h"
#include "tools/poison/leftovers.h"
#include "tools/tool.h"

#include <wchar.h>

// Filling costs time and touches pages, so only the start of a buffer is sure to be filled.
#define ALWAYS_FILLED (64 * KIB)
#define LARGEST_FILLED (16 * MIB)
#define ALLOWANCE (64 * MIB)
#define LEAST_COST_OF_COMMAND (256 * KIB)

static const wchar_t pattern = NEW_MEMORY_PATTERN;
static size_t allowance_used;

static bool can_afford(size_t size) {
    if (size > LARGEST_FILLED || size > ALLOWANCE - allowance_used)
        return false;
    allowance_used += size;
    return true;
}

static void fill_in_place(void *bytes, size_t size) {
    size = size <= ALWAYS_FILLED || can_afford(size) ? size : ALWAYS_FILLED;
    unsigned depth = size > 16 * KIB ? lock_suspend() : 0;
    wmemset(bytes, pattern, size / sizeof pattern);
    if (size % sizeof pattern)
        memcpy((wchar_t *)bytes + size / sizeof pattern, &pattern, size % sizeof pattern);
    if (depth)
        lock_resume(depth);
}

// The fill must be over before the program has the buffer, so it takes an idle device. CL_MEM_COPY_HOST_PTR would not
// do: on NVIDIA, the first enqueue with such a buffer blocks until the kernels ahead of it have ended.
static OUT_OF_LINE void fill_on_device(const struct object *memory) {
    struct object *context = memory->context;
    size_t size = memory->memory.size / sizeof pattern * sizeof pattern;
    if (!size || context->held_count != 1 || whereabouts.in_callback || blind_spots & BLIND_TO_WAITS ||
        platform_may_be_busy(context) || !can_afford(larger(size, LEAST_COST_OF_COMMAND)))
        return;
    cl_command_queue queue = side_queue_take(context, context->held[0]);
    cl_event filled;
    if (queue && !platform_may_be_busy(context) &&
        succeeded(memory->kind == OBJECT_SVM ? DRIVER(clEnqueueSVMMemFill, queue, object_handle(memory), &pattern,
                                                      sizeof pattern, size, 0, NULL, &filled)
                                             : DRIVER(clEnqueueFillBuffer, queue, object_handle(memory), &pattern,
                                                      sizeof pattern, 0, size, 0, NULL, &filled))) {
        DRIVER(clWaitForEvents, 1, &filled);
        DRIVER(clReleaseEvent, filled);
    }
    side_queue_give_back(context);
}

static STAGE bool makes_blank_memory(const struct call *call, const struct function_row *row) {
    if ((!creates_buffer(row->function) && row->function != FN_clSVMAlloc) || options.kernels == KERNELS_OFF ||
        !call->objects[0])
        return false;
    return !(ROW_WORD(call, row, "flags") & MEM_TAKES_HOST_POINTER) && !ROW_POINTER(call, row, "host_ptr") &&
           !call_has_memory_extras(call, row);
}

static STAGE void *pages_given_by_clsan(const struct call *call, const struct function_row *row) {
    int index = ROW_PARAMETER(row, "host_ptr");
    return index != NO_PARAMETER && call->altered >> index & 1 ? (void *)call->forwarded.words[index] : NULL;
}

// A driver may take a copy of the pages, so they are filled before it gets them.
STAGE void *poison_prepare(struct call *call, const struct function_row *row) {
    if (creates_buffer(row->function) && makes_blank_memory(call, row) && pages_given_by_clsan(call, row))
        fill_in_place(pages_given_by_clsan(call, row), ROW_WORD(call, row, "size"));
    return NULL;
}

STAGE void poison_commit(struct call *call, const struct function_row *row, void *state) {
    (void)state;
    if (call_command(call, row) && !call->kernel)
        leftovers_look_for(call);
    if (creates_buffer(row->function) && call->created && makes_blank_memory(call, row))
        call->created->memory.was_made_blank = true;
    if (row->kind != FUNCTION_CREATE || pages_given_by_clsan(call, row) || !makes_blank_memory(call, row) ||
        !call->created)
        return;
    const struct object *memory = call->created;
    if (memory->kind == OBJECT_SVM &&
        (memory->memory.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER || alignment_in_place(memory->context)))
        fill_in_place(object_handle(memory), memory->memory.size);
    else
        fill_on_device(memory);
}

STAGE void poison_settled(enum moment moment, struct command *retired) {
    if (moment == MOMENT_RETIRED)
        leftovers_read_is_over(retired);
}

WITHOUT_ROLLBACK(poison)

void poison_after_fork(void) {
    leftovers_after_fork();
}
