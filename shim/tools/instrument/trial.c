// No rewriting is safe on every driver. So before a kernel that a compiler could get wrong, or round otherwise, runs
// checked for the first time, both forms run on copies of its buffers and their results are compared.
#include "base/clock.h"
#include "device/events.h"
#include "device/readback.h"
#include "device/side_queues.h"
#include "model/memory.h"
#include "tools/instrument/shadows.h"

#include <math.h>

#define MOST_COPIED (256 * MIB)
#define CHUNK (4 * MIB)
#define TOLERANCE 1e-3

// The longer one is for clsan's own commands on an idle device, and includes the driver's compiling.
enum { SHORT_WAIT_S = 2, LONG_WAIT_S = 60 };
enum { LARGE_GROUP = 256 };
enum side { CHECKED, ORIGINAL, SIDES };

struct trial {
    struct call *launch;
    const struct kernel *kernel;
    const struct checked_program *checked;
    const struct checked_kernel *row;
    const char *passings;
    struct object *context;
    cl_command_queue queue;
    struct launch_shadows *shadows;
    // For each argument. The first one in a root has its copies, and any one in it may have a view of them.
    cl_mem *copies[SIDES], *stand_ins[SIDES];
};

static size_t first_writer(const struct trial *trial, size_t index) {
    return writer_of(trial->kernel, trial->passings, index);
}

static bool can_be_copied(const struct trial *trial) {
    uint64_t bytes = 0;
    for (size_t i = 0; trial->passings[i]; i++) {
        const struct argument *argument = &trial->kernel->arguments[i];
        const struct object *object = argument->object;
        bool is_copied = first_writer(trial, i) != SIZE_MAX;
        if (trial->passings[i] == PASSING_IMAGE || (argument->state == ARGUMENT_POINTER && argument->pointer) ||
            (object && object->kind != OBJECT_BUFFER && object->kind != OBJECT_SAMPLER &&
             (is_copied || object->kind != OBJECT_IMAGE)))
            return false;
        bytes += first_writer(trial, i) == i ? argument_root(trial->kernel, i)->memory.size : 0;
    }
    return bytes && bytes <= MOST_COPIED / (trial->checked->variant == VARIANT_EXACT ? 1 : CELL_BYTES) &&
           trial->context->as_context.memory_in_use + SIDES * bytes < trial->checked->device->device.global_memory / 2;
}

static bool await(const struct trial *trial, cl_command_queue queue, cl_event event, unsigned seconds) {
    uint64_t deadline = now_ns() + seconds * SECOND_NS;
    bool is_complete = event && succeeded(DRIVER(clFlush, queue)) &&
                       event_poll(trial->context, event, (struct patience){deadline, deadline}) == CL_COMPLETE;
    if (event)
        DRIVER(clReleaseEvent, event);
    return is_complete;
}

static bool await_predecessors(const struct trial *trial) {
    const struct call *launch = trial->launch;
    cl_command_queue queue = object_handle(launch->queue);
    cl_event marker = NULL;
    if (!launch->wait_count && (!launch->queue->queue.pending.count || !launch->command->follows_all_earlier))
        return true;
    DRIVER(clEnqueueMarkerWithWaitList, queue, launch->wait_count, launch->waits, &marker);
    return await(trial, queue, marker, SHORT_WAIT_S);
}

static bool make_copies(struct trial *trial) {
    for (size_t i = 0; trial->passings[i]; i++) {
        const struct object *root = argument_root(trial->kernel, i);
        for (enum side side = 0; first_writer(trial, i) == i && side < SIDES; side++) {
            cl_mem copy = trial->copies[side][i] = own_buffer(trial->context, 0, root->memory.size, NULL);
            if (!copy ||
                !succeeded(DRIVER(clEnqueueCopyBuffer, trial->queue, side ? trial->copies[0][i] : object_handle(root),
                                  copy, 0, 0, root->memory.size, 0, NULL, NULL)))
                return false;
        }
    }
    for (size_t i = 0; trial->passings[i]; i++) {
        const struct object *object = trial->kernel->arguments[i].object;
        for (enum side side = 0; first_writer(trial, i) != SIZE_MAX && side < SIDES; side++) {
            cl_mem whole = trial->copies[side][first_writer(trial, i)];
            trial->stand_ins[side][i] =
                object == argument_root(trial->kernel, i)
                    ? whole
                    : own_sub_buffer(trial->context, whole, object->memory.root_offset, object->memory.size);
            if (!trial->stand_ins[side][i])
                return false;
        }
    }
    return true;
}

static bool run(const struct trial *trial, cl_kernel handle, enum side side, cl_mem report) {
    struct receiver to = {.handle = handle};
    const struct work *work = &trial->launch->command->work;
    bool others_are_busy = busy_queues.count > !!trial->launch->queue->queue.pending.count;
    cl_event event = NULL;
    if (handle && copy_arguments(trial->launch->kernel, &to, trial->stand_ins[side]) &&
        (!report || add_arguments(trial->launch->kernel, trial->passings, &to,
                                  (struct added_arguments){.report = report, .shadows = trial->shadows})))
        DRIVER(clEnqueueNDRangeKernel, trial->queue, handle, work->dimensions, work->offset, work->global,
               work->has_local ? work->local : NULL, 0, NULL, &event);
    return await(trial, trial->queue, event, others_are_busy ? SHORT_WAIT_S : LONG_WAIT_S);
}

static bool read_copy(const struct trial *trial, cl_mem buffer, size_t offset, size_t size, void *into) {
    return readback_now(&(struct read_request){trial->context, trial->checked->device, .buffer = buffer,
                                               .offset = offset, .size = size},
                        into);
}

// The original must not run if the kernel is at fault, and nothing could be learnt from it.
static bool checked_runs_clean(const struct trial *trial, cl_kernel handle) {
    size_t size = findings_size(trial->checked);
    cl_mem report = own_zeroed_buffer(trial->context, trial->checked->report_size);
    uint8_t *bytes = arena_allocate(size);
    bool is_clean = report && run(trial, handle, CHECKED, report) && read_copy(trial, report, 0, size, bytes) &&
                    report_is_empty(trial->checked, bytes);
    arena_free(bytes);
    own_release_buffer(trial->context, report);
    return is_clean;
}

static bool original_runs(const struct trial *trial) {
    cl_kernel handle = DRIVER(clCreateKernel, object_handle(trial->checked->program),
                              trial->kernel->signature->driver_name->text, NULL);
    bool has_run = run(trial, handle, ORIGINAL, NULL);
    if (handle)
        DRIVER(clReleaseKernel, handle);
    return has_run;
}

static bool is_close(double a, double b) {
    return a == b || fabs(a - b) <= TOLERANCE * (1 + fabs(a));
}

// Small integers look like floats that are next to zero.
static bool differ_in_rounding_only(const uint8_t *a, const uint8_t *b) {
    float floats[2][2];
    double doubles[2];
    memcpy(floats[0], a, sizeof *doubles);
    memcpy(floats[1], b, sizeof *doubles);
    memcpy(doubles, floats, sizeof doubles);
    bool are_close = true;
    for (int i = 0; i < 2; i++)
        are_close &= memcmp(a + i * sizeof(float), b + i * sizeof(float), sizeof(float)) == 0 ||
                     (is_close(floats[0][i], floats[1][i]) && (isnormal(floats[0][i]) || isnormal(floats[1][i])));
    return are_close || (is_close(doubles[0], doubles[1]) && isnormal(doubles[0]));
}

static bool chunks_differ(const struct trial *trial, const uint8_t *a, const uint8_t *b, size_t size) {
    if (!(trial->checked->traits & PROGRAM_ROUNDS_FREELY))
        return memcmp(a, b, size) != 0;
    for (size_t at = 0; at < size; at += sizeof(double))
        if (!differ_in_rounding_only(a + at, b + at))
            return true;
    return false;
}

// What is in padding is left to chance.
static void level_padding(const struct trial *trial, size_t index, size_t offset, uint8_t *a, const uint8_t *b,
                          size_t size) {
    const char *padding;
    size_t element = padding_of(trial->row, index, &padding),
           start = trial->kernel->arguments[index].object->memory.root_offset;
    for (size_t i = start - smaller(start, offset); element && i < size; i++)
        if (padding[(offset + i - start) % element] == '1')
            a[i] = b[i];
}

static void level_unset(const struct trial *trial, size_t index, size_t offset, uint8_t *a, const uint8_t *b,
                        size_t size) {
    const struct shadow_buffer *buffer = trial->shadows ? trial->shadows->of[index].marks : NULL;
    if (!buffer || memcmp(a, b, size) == 0)
        return;
    uint8_t *marks = arena_allocate(size);
    read_copy(trial, buffer->handle, offset, size, marks);
    for (size_t i = 0; i < size; i++)
        a[i] = marks[i] ? b[i] : a[i];
    arena_free(marks);
}

static bool results_differ(const struct trial *trial) {
    bool differ = false;
    for (size_t i = 0; trial->passings[i]; i++) {
        size_t total = trial->copies[CHECKED][i] ? argument_root(trial->kernel, i)->memory.size : 0;
        for (size_t offset = 0; offset < total && !differ; offset += CHUNK) {
            size_t size = smaller(total - offset, CHUNK), room = round_up(size, sizeof(double));
            uint8_t *a = arena_allocate(2 * room), *b = a + room;
            if (read_copy(trial, trial->copies[CHECKED][i], offset, size, a) &&
                read_copy(trial, trial->copies[ORIGINAL][i], offset, size, b)) {
                level_padding(trial, i, offset, a, b, size);
                level_unset(trial, i, offset, a, b, size);
                differ = chunks_differ(trial, a, b, size);
            }
            arena_free(a);
        }
    }
    return differ;
}

static void release_copies(const struct trial *trial, enum side side) {
    for (size_t i = 0; trial->passings[i]; i++)
        if (trial->kernel->arguments[i].object != argument_root(trial->kernel, i))
            own_release_buffer(trial->context, trial->stand_ins[side][i]);
    for (size_t i = 0; trial->passings[i]; i++)
        own_release_buffer(trial->context, trial->copies[side][i]);
    arena_free(trial->copies[side]);
    arena_free(trial->stand_ins[side]);
}

static bool shows_difference(struct trial *trial, cl_kernel handle) {
    for (enum side side = 0; side < SIDES; side++) {
        trial->copies[side] = arena_allocate(strlen(trial->passings) * sizeof(cl_mem));
        trial->stand_ins[side] = arena_allocate(strlen(trial->passings) * sizeof(cl_mem));
    }
    trial->queue = side_queue_take(trial->context, trial->checked->device);
    if (trial->checked->variant != VARIANT_EXACT)
        trial->shadows = launch_shadows_for(trial->launch, trial->checked, trial->row, true);
    bool differs = trial->queue && (trial->shadows || trial->checked->variant == VARIANT_EXACT) && make_copies(trial) &&
                   checked_runs_clean(trial, handle) && original_runs(trial) && results_differ(trial);
    for (enum side side = 0; side < SIDES; side++)
        release_copies(trial, side);
    launch_shadows_let_go(trial->shadows);
    side_queue_give_back(trial->context);
    return differs;
}

// Where the driver chooses, the most that it may.
static size_t group_size(const struct work *work, const struct object *device) {
    return work->has_local
               ? work->local[0] * work->local[1] * work->local[2]
               : smaller(saturating_multiply(saturating_multiply(work->global[0], work->global[1]), work->global[2]),
                         device->device.max_group);
}

// A driver may compile a kernel anew for each size of group, and a larger one takes more stack.
static bool is_due(const struct checked_kernel *kernel, uint64_t shape, size_t group) {
    bool is_new = kernel->trials < MOST_TRIALS;
    for (unsigned i = 0; i < kernel->trials; i++)
        is_new &= kernel->tried_groups[i] != shape;
    return is_new || (group > LARGE_GROUP && group > kernel->largest_tried);
}

static bool can_be_compared(const struct trial *trial) {
    unsigned traits = trial->row->traits;
    return traits & (KERNEL_HAS_BARRIERS | KERNEL_ROUNDS) && !(traits & (KERNEL_PRINTS | KERNEL_DEPENDS_ON_ORDER)) &&
           can_be_copied(trial);
}

// Its copies would not be all that it works on.
static bool reaches_beyond_arguments(const struct trial *trial) {
    return trial->checked->traits & PROGRAM_HAS_VARIABLES || trial->kernel->reaches_other_memory ||
           (trial->row->traits & KERNEL_FINDS_POINTERS &&
            (shared_allocation_next(NULL) || trial->context->as_context.has_system_svm));
}

void try_checked_kernel(struct call *launch, struct checked_program *checked, struct checked_kernel *kernel,
                        cl_kernel handle) {
    const struct work *work = &launch->command->work;
    uint64_t shape = work->has_local ? hash_bytes(0, work->local, sizeof work->local) : 0;
    size_t group = group_size(work, checked->device);
    struct trial trial = {launch, &launch->kernel->kernel, checked,
                          kernel, kernel->passings,        .context = checked->program->context};
    if (!is_due(kernel, shape, group) || launch->command->is_gated || whereabouts.in_callback ||
        reaches_beyond_arguments(&trial))
        return;
    bool rehearses = is_fragile(checked->device) && (kernel->traits & KERNEL_HAS_BARRIERS ||
                                                     (kernel->traits & KERNEL_MARKS_PRIVATE && group > LARGE_GROUP));
    bool compares = can_be_compared(&trial);
    if (!rehearses && !compares)
        return;
    bool is_ready = await_predecessors(&trial);
    if (kernel->trials < MOST_TRIALS)
        kernel->tried_groups[kernel->trials++] = is_ready ? shape : ~shape;
    kernel->largest_tried = larger(kernel->largest_tried, group);
    const char *reason = is_ready && rehearses ? rehearse(launch, checked, kernel) : NULL;
    if (!reason && is_ready && compares && shows_difference(&trial, handle))
        reason =
            "on copies of its buffers its checked copy gave other results than it does itself; look for a race or an "
            "unset value in it, or try another driver";
    kernel->reason = reason ? reason : kernel->reason;
}
