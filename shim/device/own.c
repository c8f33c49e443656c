#include "device/own.h"

#include "device/quirks.h"
#include "model/attachments.h"
#include "model/commands.h"

struct counts {
    struct attachment attachment;
    unsigned queues, others;
};

struct late_release {
    struct link link;
    struct object *context; // pinned
    cl_mem buffer;
};

static struct list late_releases;
static const struct attachment_kind counts_kind = {sizeof(struct counts)};

static struct counts *counts_of(struct object *context) {
    return attachment_for(context, &counts_kind);
}

cl_command_queue own_queue(struct object *context, const struct object *device) {
    cl_command_queue queue = DRIVER(clCreateCommandQueue, object_handle(context), object_handle(device), 0, NULL);
    counts_of(context)->queues += !!queue;
    return queue;
}

cl_command_queue own_queue_with(struct object *context, const struct object *device,
                                const cl_queue_properties *properties) {
    cl_command_queue queue =
        DRIVER(clCreateCommandQueueWithProperties, object_handle(context), object_handle(device), properties, NULL);
    counts_of(context)->queues += !!queue;
    return queue;
}

void own_release_queue(struct object *context, cl_command_queue queue) {
    if (queue && succeeded(DRIVER(clReleaseCommandQueue, queue)))
        counts_of(context)->queues--;
}

cl_mem own_buffer(struct object *context, cl_mem_flags flags, size_t size, void *host_pointer) {
    cl_mem buffer = DRIVER(clCreateBuffer, object_handle(context), flags, size, host_pointer, NULL);
    counts_of(context)->others += !!buffer;
    return buffer;
}

cl_mem own_zeroed_buffer(struct object *context, size_t size) {
    void *zeros = arena_allocate(size);
    cl_mem buffer = own_buffer(context, CL_MEM_COPY_HOST_PTR, size, zeros);
    arena_free(zeros);
    return buffer;
}

cl_mem own_sub_buffer(struct object *context, cl_mem whole, size_t offset, size_t size) {
    cl_buffer_region region = {offset, size};
    cl_mem buffer = DRIVER(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    counts_of(context)->others += !!buffer;
    return buffer;
}

void own_take_over_buffer(struct object *context) {
    counts_of(context)->others++;
}

static void release_buffer_now(struct object *context, cl_mem buffer) {
    if (buffer && succeeded(DRIVER(clReleaseMemObject, buffer)))
        counts_of(context)->others--;
}

static bool release_would_wait(const struct object *context) {
    return quirks_of(context)->release_waits && context_has_pending(context);
}

void own_release_buffer(struct object *context, cl_mem buffer) {
    if (!buffer || context->destroyed || !release_would_wait(context))
        return release_buffer_now(context, buffer);
    struct late_release late = {.context = object_pin(context), .buffer = buffer};
    list_append(&late_releases, arena_copy(&late, sizeof late));
}

static OUT_OF_LINE void catch_up(const struct object *context) {
    for (size_t left = late_releases.count; left && late_releases.first; left--) {
        struct late_release *late = (struct late_release *)late_releases.first;
        list_remove(&late_releases, &late->link);
        if (late->context != context && release_would_wait(late->context)) {
            list_append(&late_releases, &late->link);
            continue;
        }
        release_buffer_now(late->context, late->buffer);
        object_unpin(late->context);
        arena_free(late);
    }
}

inline void own_releases_catch_up(const struct object *context) {
    if (UNLIKELY(late_releases.first))
        catch_up(context);
}

void own_releases_after_fork(void) {
    late_releases = (struct list){0};
}

static cl_program unless_failed(struct object *context, cl_program program, cl_device_id device, cl_int status,
                                char **log) {
    counts_of(context)->others += !!program;
    if (program && succeeded(status))
        return program;
    if (log)
        *log = program ? DRIVER_ASK_STRING(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG)
                       : arena_copy_string("");
    own_release_program(context, program);
    return NULL;
}

static cl_program own_unit(struct object *context, cl_device_id device, struct own_unit unit, bool is_whole,
                           char **log) {
    cl_int status;
    cl_program program = DRIVER(clCreateProgramWithSource, object_handle(context), 1, &unit.source, NULL, &status);
    if (program)
        status = is_whole ? DRIVER(clBuildProgram, program, 1, &device, unit.options, NULL, NULL)
                          : DRIVER(clCompileProgram, program, 1, &device, unit.options, 0, NULL, NULL, NULL, NULL);
    return unless_failed(context, program, device, status, log);
}

cl_program own_program(struct object *context, const struct object *device, const struct own_unit *units, size_t count,
                       const char *link_options, char **log) {
    cl_device_id handle = object_handle(device);
    if (!link_options)
        return own_unit(context, handle, *units, true, log);
    cl_program *parts = arena_allocate(count * sizeof(cl_program)), linked = NULL;
    size_t compiled = 0;
    while (compiled < count && (parts[compiled] = own_unit(context, handle, units[compiled], false, log)))
        compiled++;
    if (compiled == count) {
        cl_int status;
        linked = DRIVER(clLinkProgram, object_handle(context), 1, &handle, *link_options ? link_options : NULL, count,
                        parts, NULL, NULL, &status);
        linked = unless_failed(context, linked, handle, status, log);
    }
    while (compiled)
        own_release_program(context, parts[--compiled]);
    arena_free(parts);
    return linked;
}

void own_release_program(struct object *context, cl_program program) {
    if (program && succeeded(DRIVER(clReleaseProgram, program)))
        counts_of(context)->others--;
}

static cl_uint reference_count(const struct object *context) {
    cl_uint count = 0;
    DRIVER_ASK(clGetContextInfo, &count, object_handle(context), CL_CONTEXT_REFERENCE_COUNT);
    return count;
}

// Some drivers count a context's queues and other objects among its references, and some do not.
cl_uint own_references_taken_from(struct object *context, cl_uint count) {
    struct counts own = *counts_of(context);
    if (!own.queues && !own.others)
        return count;
    cl_uint before = reference_count(context);
    cl_command_queue queue = own_queue(context, context->held[0]);
    cl_uint with_queue = reference_count(context);
    cl_mem buffer = own_buffer(context, 0, 1, NULL);
    cl_uint added = (with_queue > before ? own.queues : 0) + (reference_count(context) > with_queue ? own.others : 0);
    own_release_buffer(context, buffer);
    own_release_queue(context, queue);
    return count > added ? count - added : count;
}
