// Making, finding and releasing twins.
#include "driver/driver.h"
#include "driver/echo.h"
#include "tools/instrument/internal.h"

#include <limits.h>

static struct table twins;
static unsigned provocations;
static struct echo of_provocation;

void provocation_begins(void) {
    provocations++;
}

void provocation_ends(bool failed) {
    provocations--;
    if (failed)
        echo_expect(&of_provocation);
}

bool exact_has_provoked_driver(void) {
    return provocations || echo_is_expected(&of_provocation);
}

static const char *first_error(cl_program program, cl_device_id device) {
    char *log = DRIVER_ASK_STRING(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    const char *error = strstr(log, "error");
    LOCAL_TEXT(reason, 512);
    text_add(&reason, "the driver does not build what clsan made of it: %.*s",
             error ? (int)strcspn(error, "\n") : INT_MAX, error ? error : "it gives no reason");
    arena_free(log);
    return intern(reason.data)->text;
}

cl_program own_program(struct twin *twin, const char *source, const char *options) {
    struct object *context = twin->program->context;
    cl_program program = DRIVER(clCreateProgramWithSource, object_handle(context), 1, &source, NULL, NULL);
    cl_device_id device = object_handle(twin->device);
    context->as_context.own_objects += !!program;
    if (program && succeeded(DRIVER(clBuildProgram, program, 1, &device, options, NULL, NULL)))
        return program;
    twin->reason = program ? first_error(program, device) : "the driver makes no more programs";
    release_own_program(context, program);
    return NULL;
}

cl_mem own_zeroed_buffer(struct object *context, size_t size) {
    void *zeros = arena_allocate(size);
    cl_mem buffer = DRIVER(clCreateBuffer, object_handle(context), CL_MEM_COPY_HOST_PTR, size, zeros, NULL);
    arena_free(zeros);
    context->as_context.own_objects += !!buffer;
    return buffer;
}

void release_own_program(struct object *context, cl_program program) {
    if (program && succeeded(DRIVER(clReleaseProgram, program)))
        context->as_context.own_objects--;
}

void release_own_buffer(struct object *context, cl_mem buffer) {
    if (buffer && succeeded(DRIVER(clReleaseMemObject, buffer)))
        context->as_context.own_objects--;
}

static uint64_t key_of(const struct object *program, const struct object *device) {
    return program->serial << 20 ^ device->serial;
}

struct twin *twin_of(const struct object *program, const struct object *device) {
    return (struct twin *)table_find(&twins, key_of(program, device));
}

static void release_reports(struct twin *twin) {
    while (twin->clean_reports)
        release_own_buffer(twin->program->context, spare_take(&twin->clean_reports));
}

void twin_let_go(struct twin *twin) {
    if (--twin->users)
        return;
    for (size_t i = 0; i < twin->kernel_count; i++)
        for (cl_kernel spare; (spare = spare_take(&twin->kernels[i].handles));)
            DRIVER(clReleaseKernel, spare);
    release_reports(twin);
    release_own_program(twin->program->context, twin->handle);
    object_unpin(twin->program);
    object_unpin(twin->device);
    const void *parts[] = {twin->reply, twin->lines.rows, twin->objects.rows, twin->kernels, twin};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        arena_free(parts[i]);
}

static void drop(struct twin *twin) {
    if (twin) {
        table_remove(&twins, &twin->entry);
        twin_let_go(twin);
    }
}

void twins_drop(const struct object *program) {
    for (size_t i = 0; program->context && i < program->context->held_count; i++)
        drop(twin_of(program, program->context->held[i]));
}

void twins_drop_context(const struct object *context) {
    // Dropping one lets go of the lock, so the walk starts again.
    for (struct twin *twin = NULL; (twin = (struct twin *)table_next(&twins, twin ? &twin->entry : NULL));) {
        if (twin->program->context == context) {
            drop(twin);
            twin = NULL;
        }
    }
}

void twins_release_reports(const struct object *context) {
    for (struct twin *twin = NULL; (twin = (struct twin *)table_next(&twins, twin ? &twin->entry : NULL));) {
        if (twin->program->context == context && twin->clean_reports) {
            twin->users++;
            release_reports(twin);
            twin_let_go(twin);
            twin = NULL;
        }
    }
}

static void build(struct object *program, struct object *device) {
    struct twin *twin = arena_allocate(sizeof *twin);
    *twin = (struct twin){
        .entry.key = key_of(program, device), .program = object_pin(program), .device = object_pin(device), .users = 1};
    if (whereabouts.in_callback)
        twin->reason = "its program was built inside a callback, where clsan cannot wait for the device";
    else
        rewrite_program(twin);
    if (!twin->reason && twin->kernel_count)
        twin->handle = own_program(twin, twin->source, twin->options);
    drop(twin_of(program, device));
    table_insert(&twins, &twin->entry);
}

// At once, since the headers that the source includes may be gone or changed by the first launch.
void twins_build(const struct call *call) {
    const __auto_type args = &call->args.clBuildProgram;
    struct object *program = call->objects[0];
    for (size_t i = 0; program->program.source && program->context && i < program->context->held_count; i++) {
        struct object *device = program->context->held[i];
        bool is_listed = !args->devices;
        for (size_t j = 0; args->devices && j < args->num_devices; j++)
            is_listed |= args->devices[j] == object_handle(device);
        if (is_listed)
            build(program, device);
    }
}
