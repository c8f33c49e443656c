#include "device/readback.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/output.h"
#include "device/events.h"
#include "device/own.h"
#include "device/side_queues.h"

enum { MOST_UNFINISHED_POLLED = 8 };

struct readback {
    struct link link;
    struct object *context; // pinned
    cl_event event;
    read_handler *handler; // NULL if nobody wants it any more
    void *owner;
    bool is_on_side_queue;
    bool is_overdue; // behind something that clsan cannot see, so it is not waited for again
    _Alignas(uint64_t) uint8_t bytes[];
};

static struct list pending;
static uint64_t cost_ns;

static bool enqueue_on(cl_command_queue queue, const struct read_request *request, struct readback *readback) {
    cl_uint count = request->ahead_of ? request->ahead_of->wait_count : 0;
    const cl_event *waits = count ? request->ahead_of->waits : NULL;
    if (!request->buffer)
        return succeeded(DRIVER(clEnqueueSVMMemcpy, queue, CL_FALSE, readback->bytes,
                                (const char *)request->shared + request->offset, request->size, count, waits,
                                &readback->event));
    if (!request->needs_copy)
        return succeeded(DRIVER(clEnqueueReadBuffer, queue, request->buffer, CL_FALSE, request->offset, request->size,
                                readback->bytes, count, waits, &readback->event));
    cl_mem copy = own_buffer(request->context, 0, request->size, NULL);
    bool is_enqueued = copy &&
                       succeeded(DRIVER(clEnqueueCopyBuffer, queue, request->buffer, copy, request->offset, 0,
                                        request->size, count, waits, NULL)) &&
                       succeeded(DRIVER(clEnqueueReadBuffer, queue, copy, CL_FALSE, 0, request->size, readback->bytes,
                                        0, NULL, &readback->event));
    own_release_buffer(request->context, copy);
    return is_enqueued;
}

static void let_go(struct readback *readback) {
    if (readback->event)
        DRIVER(clReleaseEvent, readback->event);
    if (readback->is_on_side_queue)
        side_queue_give_back(readback->context);
    object_unpin(readback->context);
}

static void say_that_checks_are_lost(const struct object *context) {
    static bool has_said;
    // After a fault on the device, that has been reported as the cause.
    if (!has_said && !context->as_context.is_lost && !context->as_context.has_failed_commands) {
        has_said = true;
        output_notice("the driver refuses a read of clsan's own, so some checks of kernels are left out");
    }
}

static struct readback *enqueue(const struct read_request *request) {
    struct readback *readback = arena_allocate(sizeof *readback + request->size);
    readback->context = object_pin(request->context);
    readback->is_on_side_queue = !request->ahead_of;
    cl_command_queue queue = request->ahead_of ? object_handle(request->ahead_of->command->queue)
                                               : side_queue_take(request->context, request->device);
    if (!queue || !enqueue_on(queue, request, readback)) {
        if (queue && readback->is_on_side_queue)
            say_that_checks_are_lost(request->context);
        readback->event = NULL;
        let_go(readback);
        arena_free(readback);
        return NULL;
    }
    if (readback->is_on_side_queue)
        DRIVER(clFlush, queue);
    return readback;
}

bool readback_begin(const struct read_request *request, read_handler *handler, void *owner) {
    uint64_t start = now_ns();
    struct readback *readback = enqueue(request);
    cost_ns += now_ns() - start;
    if (!readback)
        return false;
    readback->handler = handler;
    readback->owner = owner;
    list_append(&pending, &readback->link);
    return true;
}

// The handler comes first, while the side queue is sure to be open.
static void hand_over(struct readback *readback, cl_int status) {
    if (readback->handler)
        readback->handler(readback->owner, status == CL_COMPLETE ? readback->bytes : NULL);
    let_go(readback);
    // The driver may yet write to one that is unfinished.
    if (status <= CL_COMPLETE)
        arena_free(readback);
}

bool readback_now(const struct read_request *request, void *into) {
    struct readback *readback = enqueue(request);
    if (!readback)
        return false;
    // Ahead of it may be a kernel of clsan's, which some drivers compile only now.
    uint64_t start = now_ns();
    cl_int status =
        event_poll(request->context, readback->event, (struct patience){start + 60 * SECOND_NS, start + 2 * SECOND_NS});
    if (status == CL_COMPLETE)
        memcpy(into, readback->bytes, request->size);
    if (status <= CL_COMPLETE)
        hand_over(readback, status);
    else
        list_append(&pending, &readback->link);
    return status == CL_COMPLETE;
}

static void collect(struct patience patience, size_t most_unfinished) {
    struct list unfinished = {0};
    for (struct readback *readback;
         unfinished.count < most_unfinished && (readback = (struct readback *)pending.first);) {
        list_remove(&pending, &readback->link);
        uint64_t start = now_ns();
        // The program's own queue may never be flushed.
        bool is_worth_waiting = readback->is_on_side_queue && !readback->is_overdue;
        cl_int status =
            event_poll(readback->context, readback->event, is_worth_waiting ? patience : (struct patience){0});
        cost_ns += now_ns() - start;
        readback->is_overdue |= now_ns() >= patience.while_idle_ns;
        if (status <= CL_COMPLETE)
            hand_over(readback, status);
        else
            list_append(&unfinished, &readback->link);
    }
    for (struct link *link; (link = unfinished.first);) {
        list_remove(&unfinished, link);
        list_append(&pending, link);
    }
}

void readbacks_collect(void) {
    if (pending.first && !whereabouts.in_callback)
        collect((struct patience){.while_idle_ns = now_ns() + SECOND_NS}, MOST_UNFINISHED_POLLED);
}

void readbacks_collect_at_exit(void) {
    uint64_t deadline = now_ns() + SECOND_NS;
    collect((struct patience){deadline, deadline}, SIZE_MAX);
    size_t missing = 0;
    LIST_EACH (struct readback, readback, &pending, link) {
        missing += readback->is_on_side_queue && readback->handler;
    }
    if (missing)
        output_notice("the device was still busy at exit, so %zu check%s of kernels went unread", missing,
                      plural(missing));
}

bool readbacks_are_pending(void) {
    return pending.first;
}

void readbacks_abandon(const struct object *context) {
    for (struct link *link = pending.first; link;) {
        if (((struct readback *)link)->context != context) {
            link = link->next;
            continue;
        }
        list_remove(&pending, link);
        hand_over((struct readback *)link, CL_QUEUED);
        link = pending.first;
    }
}

void readbacks_after_fork(void) {
    pending = (struct list){0};
}

uint64_t readbacks_cost_ns(void) {
    return cost_ns;
}
