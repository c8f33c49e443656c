// Canaries that it takes commands to fill and to read. The reads are kept within a budget of time.
#include "tools/guard/internal.h"

#include "base/clock.h"
#include "base/options.h"
#include "call/answer.h"
#include "device/events.h"
#include "device/own.h"
#include "device/quirks.h"
#include "device/readback.h"
#include "device/side_queues.h"
#include "model/accesses.h"

#define MOST_KEPT_ALIVE (64 * MIB)

// A canary stays broken, so a read can be put off at no loss, unless it is the buffer's last.
enum occasion { ROUTINE_READ, LAST_READ };

// After some free reads, they may take one part in so many of the run's time.
static const struct {
    uint64_t free_reads, one_part_in;
} budgets[] = {[ROUTINE_READ] = {32, 1000}, [LAST_READ] = {1024, 400}};

static uint64_t reads, first_read_ns;
static size_t bytes_kept_alive;

static bool can_afford(enum occasion occasion) {
    // A launch is kept only until its checks are in.
    return options_capture_errors() || reads < budgets[occasion].free_reads ||
           readbacks_cost_ns() < (now_ns() - first_read_ns) / budgets[occasion].one_part_in;
}

// Only a context with one device has padding.
static const struct object *device_of(const struct guard *guard) {
    return guard->root->context->held[0];
}

static bool fill_buffers_tail(const struct guard *guard, const struct call *launch, cl_event *filled) {
    static const uint8_t canaries[PADDING] = {[0 ... PADDING - 1] = CANARY};
    cl_command_queue queue = object_handle(launch->queue);
    cl_mem buffer = object_handle(guard->root);
    size_t offset = guard->root->memory.size;
    if (can_fill_up_to(guard->root, offset + guard->tail))
        return succeeded(DRIVER(clEnqueueFillBuffer, queue, buffer, canaries, 1, offset, guard->tail, 0, NULL, filled));
    return !(guard->root->memory.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) &&
           succeeded(
               DRIVER(clEnqueueWriteBuffer, queue, buffer, CL_FALSE, offset, guard->tail, canaries, 0, NULL, filled));
}

// The driver keeps a buffer for as long as a command needs it. Not so shared memory, so all of clsan's commands on that
// go to the side queue, where a free can be put behind them.
static bool enqueue_fill(const struct guard *guard, const struct call *launch, cl_event *filled) {
    static const uint8_t canary = CANARY;
    const struct object *root = guard->root;
    cl_command_queue side = side_queue_take(root->context, device_of(guard));
    bool is_enqueued =
        side && (root->kind == OBJECT_SVM
                     ? succeeded(DRIVER(clEnqueueSVMMemFill, side, (void *)root->memory.range.end, &canary, 1,
                                        guard->tail, 0, NULL, filled))
                     : fill_buffers_tail(guard, launch, launch->command->follows_all_earlier ? NULL : filled));
    if (is_enqueued && root->kind == OBJECT_SVM)
        DRIVER(clFlush, side);
    side_queue_give_back(root->context);
    return is_enqueued;
}

static void free_behind_own_commands(const struct guard *guard) {
    struct object *context = guard->root->context;
    void *pointer = (void *)guard->root->memory.range.start;
    cl_command_queue side = side_queue_take(context, device_of(guard));
    if (side && succeeded(DRIVER(clEnqueueSVMFree, side, 1, &pointer, NULL, NULL, 0, NULL, NULL)))
        DRIVER(clFlush, side);
    side_queue_give_back(context);
}

// Does what is owed for memory that the program has let go of, and discards the guard unless a read still needs it.
static void wind_up(struct guard *guard) {
    struct padding_work *work = &guard->work;
    if (!work->has_ended || work->enqueues)
        return;
    cl_mem owed = work->owed_release;
    work->owed_release = NULL;
    work->enqueues++;
    if (owed) {
        bytes_kept_alive -= guard->root->memory.size;
        own_release_buffer(guard->root->context, owed);
    } else if (work->owes_free) {
        work->owes_free = false;
        free_behind_own_commands(guard);
    }
    work->enqueues--;
    if (!work->is_being_read)
        guard_discard(guard);
}

OUT_OF_LINE bool device_canary_arm(struct guard *guard, struct call *call) {
    struct padding_work *work = &guard->work;
    cl_event filled = NULL;
    // A read that is under way must not be taken for one of the new fill.
    if (work->is_being_read || !(is_among_first_launches(call) || guard->is_watched || can_afford(LAST_READ)))
        return false;
    work->enqueues++;
    bool is_enqueued = enqueue_fill(guard, call, &filled);
    if (is_enqueued && filled)
        call_add_wait(call, filled);
    work->enqueues--;
    work->has_fill |= is_enqueued;
    if (is_enqueued && !work->arming) {
        work->arming = command_pin(call->command);
        command_watch_for_end(call);
    }
    wind_up(guard);
    return is_enqueued;
}

void device_canary_disarm(struct guard *guard) {
    command_unpin(guard->work.arming);
    guard->work.arming = NULL;
}

static bool is_filled(const struct guard *guard) {
    return guard->work.arming && command_is_surely_over(guard->work.arming);
}

static bool is_at_rest(const struct guard *guard) {
    return is_filled(guard) && suspects_are_awaited(guard) && !memory_pending_command(guard->root);
}

static void take_padding(void *owner, const uint8_t *bytes) {
    struct guard *guard = owner;
    size_t at = bytes ? first_broken(bytes, guard->tail) : guard->tail;
    guard->work.is_being_read = false;
    if (at == guard->tail) {
        suspects_forget(guard, guard->work.read_after);
    } else if (!suspect_in_progress(guard).command) {
        suspects_report(guard, (int64_t)(guard->root->memory.size + at));
        suspects_forget(guard, UINT64_MAX);
        device_canary_disarm(guard);
    }
    if (!guard->suspect_count || !guard->work.owed_release)
        wind_up(guard);
}

static void read_padding(struct guard *guard) {
    const struct object *root = guard->root;
    struct padding_work *work = &guard->work;
    bool is_shared = root->kind == OBJECT_SVM;
    struct read_request request = {.context = root->context,
                                   .device = device_of(guard),
                                   .buffer = is_shared ? NULL : object_handle(root),
                                   .shared = (void *)root->memory.range.start,
                                   .needs_copy = root->memory.flags & MEM_NO_HOST_READS,
                                   .offset = root->memory.size,
                                   .size = guard->tail};
    first_read_ns = reads++ ? first_read_ns : now_ns();
    work->read_after = newest_command;
    work->is_being_read = true;
    work->enqueues++;
    if (!readback_begin(&request, take_padding, guard))
        take_padding(guard, NULL);
    work->enqueues--;
}

static bool can_be_read(const struct guard *guard) {
    // A read that is stuck on a busy device would hold up the destructor.
    return guard->suspect_count && (!guard->work.has_ended || guard->work.owed_release) && !guard->work.is_being_read &&
           !guard->work.enqueues && !whereabouts.in_callback && is_at_rest(guard) &&
           !(guard->root->memory.has_destructor && platform_may_be_busy(guard->root));
}

void device_canary_check(struct guard *guard, bool at_any_cost) {
    if (!can_be_read(guard))
        return;
    if (at_any_cost || guard->is_urgent || can_afford(guard->work.has_ended ? LAST_READ : ROUTINE_READ))
        read_padding(guard);
    wind_up(guard);
}

static bool is_worth_keeping_alive(const struct guard *guard) {
    const struct object *root = guard->root;
    return guard->suspect_count && (whereabouts.in_callback || !is_at_rest(guard)) && !root->memory.has_destructor &&
           !root->context->destroyed && bytes_kept_alive + root->memory.size <= MOST_KEPT_ALIVE;
}

static void put_off_release(struct guard *guard, struct call *call) {
    guard->work.owed_release = call->args.clReleaseMemObject.memory;
    bytes_kept_alive += guard->root->memory.size;
    own_take_over_buffer(guard->root->context);
    call_answer_with_status(call, CL_SUCCESS);
}

static void order_after_own_commands(struct guard *guard, struct call *call) {
    struct object *context = guard->root->context;
    cl_event marker;
    wait_for_own_enqueues(&guard->work.enqueues);
    cl_command_queue side = side_queue_take(context, device_of(guard));
    if (side && succeeded(DRIVER(clEnqueueMarker, side, &marker))) {
        DRIVER(clFlush, side);
        call_add_wait(call, marker);
    }
    side_queue_give_back(context);
}

void device_canary_end(struct guard *guard, struct call *call) {
    struct padding_work *work = &guard->work;
    if (work->has_ended)
        return;
    if (can_be_read(guard) && (guard->is_urgent || can_afford(LAST_READ))) {
        read_padding(guard);
        readbacks_collect();
    }
    bool may_be_in_use = work->enqueues || work->is_being_read || (work->has_fill && !is_filled(guard));
    if (call->function == FN_clEnqueueSVMFree && may_be_in_use) {
        order_after_own_commands(guard, call);
    } else if (call->row->kind == FUNCTION_FREE && may_be_in_use) {
        work->owes_free = true;
        call_answer_with_status(call, CL_SUCCESS);
    } else if (call->function == FN_clReleaseMemObject && (work->enqueues || is_worth_keeping_alive(guard))) {
        put_off_release(guard, call);
    }
    work->has_ended = true;
    if (!work->owed_release)
        wind_up(guard);
}

void device_canary_give_up(struct guard *guard) {
    if (can_be_read(guard))
        read_padding(guard);
    wind_up(guard);
}
