// Reads and mends a guard's canaries, and keeps the time that this takes within a budget.
#include "tools/guard/internal.h"

#include "base/clock.h"
#include "device/side_queue.h"

// After some free looks, they may take one part in so many of the run's time.
static const struct {
    uint64_t free_looks, one_part_in;
} budgets[] = {[LOOK_ROUTINE] = {32, 1000}, [LOOK_LAST] = {1024, 400}};

static uint64_t looks, first_look_ns, looking_ns;

bool can_afford_a_look(enum look look) {
    return looks < budgets[look].free_looks || looking_ns < (now_ns() - first_look_ns) / budgets[look].one_part_in;
}

cl_int enqueue_fill(const struct guard *guard, cl_command_queue queue, cl_event *event) {
    static const uint8_t canary = CANARY;
    const struct object *root = guard->root;
    if (root->kind == OBJECT_SVM)
        return DRIVER(clEnqueueSVMMemFill, queue, (void *)root->memory.range.end, &canary, 1, guard->tail, 0, NULL,
                      event);
    return DRIVER(clEnqueueFillBuffer, queue, object_handle(root), &canary, 1, root->memory.size, guard->tail, 0, NULL,
                  event);
}

static size_t first_broken(const uint8_t *bytes, size_t size) {
    if (!size || (*bytes == CANARY && memcmp(bytes, bytes + 1, size - 1) == 0))
        return size;
    size_t at = 0;
    while (bytes[at] == CANARY)
        at++;
    return at;
}

static bool look_in_place(struct guard *guard, int64_t *offset) {
    size_t size = guard->root->memory.size;
    // Without its backing, the heap block is no longer the buffer's.
    if (guard->kind == GUARD_HEAP_SLACK && !guard->root->memory.backing)
        return false;
    size_t in_tail = first_broken(guard->data + size, guard->tail),
           in_front = first_broken(guard->data - guard->front, guard->front);
    if (in_tail == guard->tail && in_front == guard->front)
        return false;
    *offset = in_tail < guard->tail ? (int64_t)(size + in_tail) : (int64_t)(in_front - guard->front);
    memset(guard->data + size, CANARY, guard->tail);
    memset(guard->data - guard->front, CANARY, guard->front);
    return true;
}

static cl_int read_padding(const struct guard *guard, cl_command_queue queue, uint8_t *bytes) {
    const struct object *root = guard->root;
    if (root->kind == OBJECT_SVM)
        return DRIVER(clEnqueueSVMMemcpy, queue, CL_TRUE, bytes, (void *)root->memory.range.end, guard->tail, 0, NULL,
                      NULL);
    if (!(root->memory.flags & MEM_NO_HOST_READS))
        return DRIVER(clEnqueueReadBuffer, queue, object_handle(root), CL_TRUE, root->memory.size, guard->tail, bytes,
                      0, NULL, NULL);
    cl_int status;
    cl_mem copy = DRIVER(clCreateBuffer, object_handle(root->context), 0, guard->tail, NULL, &status);
    if (copy && (status = DRIVER(clEnqueueCopyBuffer, queue, object_handle(root), copy, root->memory.size, 0,
                                 guard->tail, 0, NULL, NULL)) == CL_SUCCESS)
        status = DRIVER(clEnqueueReadBuffer, queue, copy, CL_TRUE, 0, guard->tail, bytes, 0, NULL, NULL);
    if (copy)
        DRIVER(clReleaseMemObject, copy);
    return status;
}

static bool look_on_device(struct guard *guard, int64_t *offset) {
    uint8_t bytes[PADDING];
    struct object *context = guard->root->context;
    uint64_t start_ns = now_ns();
    memset(bytes, CANARY, sizeof bytes);
    guard->is_busy = true;
    cl_command_queue queue = side_queue_take(context);
    size_t at =
        queue && read_padding(guard, queue, bytes) == CL_SUCCESS ? first_broken(bytes, guard->tail) : guard->tail;
    if (at < guard->tail && enqueue_fill(guard, queue, NULL) == CL_SUCCESS)
        DRIVER(clFinish, queue);
    side_queue_give_back(context);
    guard->is_busy = false;
    first_look_ns = looks++ ? first_look_ns : start_ns;
    looking_ns += now_ns() - start_ns;
    *offset = (int64_t)(guard->root->memory.size + at);
    return at < guard->tail;
}

bool look_at_canaries(struct guard *guard, int64_t *offset) {
    return guard->kind == GUARD_PADDING ? look_on_device(guard, offset) : look_in_place(guard, offset);
}
