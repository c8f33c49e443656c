#include "tools/inspect/summaries.h"

#include "base/output.h"
#include "device/events.h"
#include "device/own.h"
#include "device/spares.h"
#include "model/attachments.h"
#include "model/written.h"

#include <math.h>

enum { MOST_PARTS = 1024, NUMBERS_PER_PART = 1 << 16, GPU_GROUP = 128 };

EMBEDDED_TEXT(summary_source, "kernels/summary.cl");

struct part {
    uint64_t first_nan;
    uint32_t hash, nans, infinities, unset;
    uint8_t range[16], sums[40];
};

// For one kind of number on one device.
struct summariser {
    struct summariser *next;
    uint64_t key;
    cl_program program;       // NULL if it does not build
    struct spare *kernels[2]; // NVIDIA fails a launch whose argument is a buffer now and was SVM before
};

struct workshop {
    struct attachment attachment;
    struct summariser *summarisers;
    struct spare *buffers;
};

struct summary {
    unsigned users;
    struct object *context; // pinned
    enum scalar scalar;
    size_t width, part_count;
    cl_mem buffer;
    cl_event event;
    struct part *parts; // NULL once it is over
    bool is_being_asked, has_figures;
    struct figures figures;
};

static const struct attachment_kind workshop_kind = {sizeof(struct workshop)};

static size_t group_size(const struct object *device) {
    return device->device.type & CL_DEVICE_TYPE_CPU || device->device.max_group < GPU_GROUP ? 1 : GPU_GROUP;
}

static void add_options(struct text *text, const struct view *view, const struct object *device) {
    enum scalar scalar = view->scalar == SCALAR_NONE ? SCALAR_UNSIGNED : view->scalar;
    size_t wide = larger(view->width, sizeof(uint32_t)), group = group_size(device);
    bool is_floating = scalar == SCALAR_FLOATING, is_long = wide > sizeof(uint32_t),
         is_padded = view->filled_lanes != UINT64_MAX;
    const char *most = is_floating               ? "INFINITY"
                       : scalar == SCALAR_SIGNED ? is_long ? "LONG_MAX" : "INT_MAX"
                       : is_long                 ? "ULONG_MAX"
                                                 : "UINT_MAX";
    const char *least = is_floating ? "-INFINITY" : scalar == SCALAR_SIGNED ? is_long ? "LONG_MIN" : "INT_MIN" : "0";
    // A narrow integer may well have the pattern's value.
    uint64_t unset = (uint64_t)NEW_MEMORY_PATTERN << 32 | NEW_MEMORY_PATTERN;
    unset >>= 64 - 8 * (is_floating ? view->width : wide);
    text_add(text, "-w -DSTORED=%s -DRAW=%s -DVALUE=%s -DBITS=%s -DTEST=%s -DREAL=%s", scalar_name(scalar, view->width),
             scalar_name(SCALAR_UNSIGNED, view->width), scalar_name(scalar, wide), scalar_name(SCALAR_UNSIGNED, wide),
             scalar_name(SCALAR_SIGNED, wide), is_floating && is_long ? "double" : "float");
    text_add(text,
             " -DIS_HALF=%d -DIS_FLOATING=%d -DLEAST=%s -DMOST=%s -DUNSET=%#lxu -DPERIOD=%zu -DFILLED=%#lxul "
             "-DLANES=%d -DGROUP=%zu",
             is_floating && view->width == 2, is_floating, least, most, unset, is_padded ? view->lanes : 1,
             view->filled_lanes,
             group > 1 ? 4
             : is_long ? 4
                       : 8,
             group);
}

static struct summariser *summariser_for(const struct view *view, const struct object *queue) {
    struct workshop *workshop = attachment_for(queue->context, &workshop_kind);
    const struct object *device = queue->queue.device;
    uint64_t key = hash_mix(hash_mix(hash_pair(device->serial, view->scalar << 8 | view->width), view->filled_lanes),
                            view->filled_lanes == UINT64_MAX ? 1 : view->lanes);
    for (struct summariser *known = workshop->summarisers; known; known = known->next)
        if (known->key == key)
            return known;
    // A callback may run on the thread that the compiler needs.
    if (whereabouts.in_callback)
        return NULL;
    LOCAL_TEXT(options, 512);
    add_options(&options, view, device);
    char *log = NULL;
    cl_program program =
        own_program(queue->context, device, &(struct own_unit){options.data, summary_source}, 1, NULL, &log);
    if (!program)
        output_notice("arguments of type %s get no summary: the driver does not build clsan's kernel for them: %.200s",
                      scalar_name(view->scalar, view->width), log);
    arena_free(log);
    return workshop->summarisers =
               arena_copy(&(struct summariser){workshop->summarisers, key, program, {NULL}}, sizeof(struct summariser));
}

static bool enqueue(struct summary *summary, cl_kernel kernel, const struct view *view, struct escort *escort) {
    size_t group = group_size(escort->launch->queue->queue.device);
    cl_ulong count = view->size / view->width;
    summary->part_count = smaller(count / (group > 1 ? NUMBERS_PER_PART / 16 : NUMBERS_PER_PART) + 1, MOST_PARTS);
    summary->parts = arena_allocate(summary->part_count * sizeof(struct part));
    struct source source = view_source(view, escort);
    escort->has_failed |= !succeeded(source.buffer ? DRIVER(clSetKernelArg, kernel, 0, sizeof(cl_mem), &source.buffer)
                                                   : DRIVER(clSetKernelArgSVMPointer, kernel, 0, source.shared)) ||
                          !succeeded(DRIVER(clSetKernelArg, kernel, 1, sizeof count, &count)) ||
                          !succeeded(DRIVER(clSetKernelArg, kernel, 2, sizeof(cl_mem), &summary->buffer));
    ESCORT(escort, clEnqueueNDRangeKernel, kernel, 1, NULL, &(size_t){summary->part_count * group}, &group);
    ESCORT(escort, clEnqueueReadBuffer, summary->buffer, CL_FALSE, 0, summary->part_count * sizeof(struct part),
           summary->parts);
    own_release_buffer(summary->context, source.copy);
    return (summary->event = escort_event(escort));
}

struct summary *summary_begin(const struct view *view, struct escort *escort) {
    struct object *context = escort->launch->queue->context;
    struct summariser *summariser = summariser_for(view, escort->launch->queue);
    if (!summariser || !summariser->program)
        return NULL;
    struct workshop *workshop = attachment_for(context, &workshop_kind);
    struct summary *summary = arena_copy(
        &(struct summary){1, object_pin(context), view->scalar, view->width, .buffer = spare_take(&workshop->buffers)},
        sizeof *summary);
    if (!summary->buffer)
        summary->buffer = own_buffer(context, 0, MOST_PARTS * sizeof(struct part), NULL);
    struct spare **kernels = &summariser->kernels[view->memory->kind == OBJECT_SVM];
    cl_kernel kernel = spare_take(kernels);
    if (!kernel)
        kernel = DRIVER(clCreateKernel, summariser->program, "clsan_summary", NULL);
    bool is_enqueued = kernel && summary->buffer && enqueue(summary, kernel, view, escort);
    if (kernel)
        spare_put(kernels, kernel);
    if (is_enqueued)
        return summary;
    static bool has_said;
    if (!has_said && !context->as_context.is_lost)
        output_notice("the driver refuses a command of clsan's own, so some summaries are left out");
    has_said = true;
    summary_let_go(summary);
    return NULL;
}

struct summary *summary_hold(struct summary *summary) {
    if (summary)
        summary->users++;
    return summary;
}

// The driver may yet write to the parts of one that is not over, so those stay.
void summary_let_go(struct summary *summary) {
    if (!summary || --summary->users)
        return;
    if (summary->event)
        DRIVER(clReleaseEvent, summary->event);
    own_release_buffer(summary->context, summary->buffer);
    object_unpin(summary->context);
    arena_free(summary);
}

static double number_at(const uint8_t *bytes, size_t index, enum scalar scalar, bool is_long) {
    union {
        float f;
        double d;
        int32_t i;
        uint32_t u;
        int64_t l;
        uint64_t ul;
    } number = {.ul = 0};
    size_t size = is_long ? sizeof(uint64_t) : sizeof(uint32_t);
    memcpy(&number, bytes + index * size, size);
    if (scalar == SCALAR_FLOATING)
        return is_long ? number.d : number.f;
    return scalar != SCALAR_SIGNED ? (double)number.ul : is_long ? (double)number.l : number.i;
}

static struct figures sum_of_parts(const struct summary *summary) {
    struct figures all = {.first_nan = UINT64_MAX, .least = INFINITY, .most = -INFINITY};
    bool is_long = summary->width > sizeof(uint32_t), has_doubles = is_long && summary->scalar == SCALAR_FLOATING;
    for (const struct part *part = summary->parts; part < summary->parts + summary->part_count; part++) {
        double least = number_at(part->range, 0, summary->scalar, is_long),
               most = number_at(part->range, 1, summary->scalar, is_long);
        all.hash = (uint32_t)(all.hash + part->hash);
        all.nans += part->nans;
        all.infinities += part->infinities;
        all.unset += part->unset;
        all.first_nan = smaller(all.first_nan, part->first_nan);
        all.least = least < all.least ? least : all.least;
        all.most = most > all.most ? most : all.most;
        for (size_t i = 0; i <= COUNT_OF(all.sums); i++)
            *(i < COUNT_OF(all.sums) ? &all.sums[i] : &all.squares) +=
                number_at(part->sums, i, SCALAR_FLOATING, has_doubles);
    }
    all.first_nan = all.nans ? all.first_nan : 0;
    return all;
}

bool summary_is_over(struct summary *summary, uint64_t deadline_ns) {
    if (!summary || !summary->parts || summary->is_being_asked)
        return !summary || !summary->parts;
    summary->is_being_asked = true;
    cl_int status = event_poll(summary->context, summary->event, (struct patience){deadline_ns, deadline_ns});
    if (status <= CL_COMPLETE) {
        if ((summary->has_figures = status == CL_COMPLETE))
            summary->figures = sum_of_parts(summary);
        DRIVER(clReleaseEvent, summary->event);
        if (!summary->context->destroyed) {
            spare_put(&((struct workshop *)attachment_for(summary->context, &workshop_kind))->buffers, summary->buffer);
            summary->buffer = NULL;
        }
        arena_free(summary->parts);
        summary->parts = NULL;
        summary->event = NULL;
    }
    summary->is_being_asked = false;
    return status <= CL_COMPLETE;
}

const struct figures *summary_figures(const struct summary *summary) {
    return summary && summary->has_figures ? &summary->figures : NULL;
}

void summaries_leave_context(struct object *context) {
    struct workshop *workshop = attachment_of(context, &workshop_kind);
    for (struct summariser *summariser; workshop && (summariser = workshop->summarisers); arena_free(summariser)) {
        workshop->summarisers = summariser->next;
        for (size_t i = 0; i < COUNT_OF(summariser->kernels); i++)
            for (cl_kernel kernel; (kernel = spare_take(&summariser->kernels[i]));)
                DRIVER(clReleaseKernel, kernel);
        own_release_program(context, summariser->program);
    }
    while (workshop && workshop->buffers)
        own_release_buffer(context, spare_take(&workshop->buffers));
}
