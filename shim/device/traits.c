#include "device/traits.h"

#include "base/clock.h"
#include "device/events.h"
#include "device/own.h"
#include "device/quirks.h"
#include "model/attachments.h"
#include "model/programs.h"

#define TRIAL_NS UINT64_C(10000000000)

enum answer { UNTRIED, NO, YES };

struct device_traits {
    struct attachment attachment;
    enum answer works_in_place, withholds_times;
    enum answer gives_argument_info[2]; // for builds without and with options
    bool knows_flags;
    cl_mem_flags flags_for_none;
};

struct context_traits {
    struct attachment attachment;
    size_t alignment_in_place;
};

static const struct attachment_kind device_kind = {sizeof(struct device_traits)},
                                    context_kind = {sizeof(struct context_traits)};

static struct device_traits *traits_of(struct object *device) {
    return attachment_for(device, &device_kind);
}

static cl_command_queue queue_for_trial(struct object *context, const struct object *device) {
    return whereabouts.in_callback || platform_may_be_busy(context) ? NULL : own_queue(context, device);
}

static bool completes(const struct object *context, cl_command_queue queue, cl_event event) {
    return succeeded(DRIVER(clFlush, queue)) &&
           event_poll(context, event, (struct patience){.while_idle_ns = now_ns() + TRIAL_NS}) == CL_COMPLETE;
}

static bool takes_image(const struct object *context, cl_mem buffer) {
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 1, .buffer = buffer};
    cl_mem image = DRIVER(clCreateImage, object_handle(context), 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
                          &shape, NULL, NULL);
    if (image)
        DRIVER(clReleaseMemObject, image);
    return image;
}

// rusticl makes images over plain buffers only.
static bool loses_images(struct object *context, cl_mem in_place, size_t size) {
    cl_mem plain = takes_image(context, in_place) ? NULL : own_buffer(context, 0, size, NULL);
    bool loses = plain && takes_image(context, plain);
    own_release_buffer(context, plain);
    return loses;
}

// Fills a CL_MEM_USE_HOST_PTR buffer, and sees whether that shows in the host's memory without a map.
static enum answer try_working_in_place(struct object *context) {
    cl_command_queue queue = queue_for_trial(context, context->held[0]);
    size_t size = context->held[0]->device.base_alignment;
    // The page is never given back, since there is no telling when the driver lets go of it.
    volatile uint8_t *page = queue ? pages_map(size) : NULL, *bytes = page ? page + 4 * KIB - size : NULL;
    cl_mem buffer = bytes ? own_buffer(context, CL_MEM_USE_HOST_PTR, size, (void *)bytes) : NULL;
    cl_event filled = NULL;
    enum answer answer = queue ? NO : UNTRIED;
    if (buffer && succeeded(DRIVER(clEnqueueFillBuffer, queue, buffer, "\1", 1, 0, size, 0, NULL, &filled))) {
        answer = !completes(context, queue, filled)               ? UNTRIED
                 : *bytes && !loses_images(context, buffer, size) ? YES
                                                                  : NO;
        DRIVER(clReleaseEvent, filled);
    }
    own_release_buffer(context, buffer);
    own_release_queue(context, queue);
    return answer;
}

static COLD size_t find_alignment_in_place(struct object *context) {
    size_t alignment = 0;
    for (size_t i = 0; i < context->held_count; i++) {
        const struct device *device = &context->held[i]->device;
        if ((device->type & ~CL_DEVICE_TYPE_DEFAULT) != CL_DEVICE_TYPE_CPU || device->base_alignment > 4 * KIB ||
            device->base_alignment & (device->base_alignment - 1))
            return 0;
        alignment = larger(alignment, device->base_alignment);
    }
    if (!alignment || quirks_of(context)->works_in_place)
        return alignment;
    struct device_traits *traits = traits_of(context->held[0]);
    if (!traits->works_in_place)
        traits->works_in_place = try_working_in_place(context);
    return traits->works_in_place == YES ? alignment : 0;
}

size_t alignment_in_place(struct object *context) {
    struct context_traits *traits = attachment_of(context, &context_kind);
    if (LIKELY(traits))
        return traits->alignment_in_place;
    size_t alignment = find_alignment_in_place(context);
    traits = attachment_for(context, &context_kind);
    return traits->alignment_in_place = alignment;
}

static COLD void ask_for_flags(struct object *context, struct device_traits *traits) {
    cl_mem_flags flags = 0;
    cl_mem buffer = own_buffer(context, 0, 1, NULL);
    traits->knows_flags = buffer && DRIVER_ASK(clGetMemObjectInfo, &flags, buffer, CL_MEM_FLAGS);
    traits->flags_for_none = flags;
    own_release_buffer(context, buffer);
}

// Some drivers say CL_MEM_READ_WRITE.
cl_mem_flags flags_shown_for_none(struct object *context) {
    struct device_traits *traits = traits_of(context->held[0]);
    if (UNLIKELY(!traits->knows_flags))
        ask_for_flags(context, traits);
    return traits->flags_for_none;
}

// Against the specification, rusticl 22 gives times on any queue.
bool driver_withholds_times(const struct object *queue) {
    struct object *device = queue->queue.device, *context = queue->context;
    if (!device || !context || quirks_of(queue)->withholds_times)
        return true;
    struct device_traits *traits = traits_of(device);
    cl_command_queue plain = traits->withholds_times ? NULL : queue_for_trial(context, device);
    cl_event marker;
    cl_ulong end;
    if (plain && succeeded(DRIVER(clEnqueueMarker, plain, &marker))) {
        if (completes(context, plain, marker))
            traits->withholds_times =
                DRIVER_ASK(clGetEventProfilingInfo, &end, marker, CL_PROFILING_COMMAND_END) ? NO : YES;
        DRIVER(clReleaseEvent, marker);
    }
    own_release_queue(context, plain);
    return traits->withholds_times != NO;
}

// Drivers differ on whether they answer without the option, and PoCL does only if there are no options at all.
bool driver_gives_argument_info(const struct object *program) {
    struct object *device = program_first_built_device(program);
    if (!device)
        return true;
    bool has_options = program->program.options;
    enum answer *known = &traits_of(device)->gives_argument_info[has_options];
    if (!*known) {
        cl_program probe =
            own_program(program->context, device,
                        &(struct own_unit){has_options ? "-w" : NULL, "__kernel void probe_(int x) {}"}, 1, NULL, NULL);
        cl_kernel kernel = probe ? DRIVER(clCreateKernel, probe, "probe_", NULL) : NULL;
        size_t size;
        *known = kernel && DRIVER(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, &size) != CL_SUCCESS
                     ? NO
                     : YES;
        if (kernel)
            DRIVER(clReleaseKernel, kernel);
        own_release_program(program->context, probe);
    }
    return *known == YES;
}
