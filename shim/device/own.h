// The one place that makes clsan's own queues, programs and buffers. They are in the program's contexts, so they are
// counted. All of this folder needs the lock, and lets go of it to call the driver.
#pragma once

#include "model/calls.h"

// Each gives NULL if the driver will not make it. The functions that release accept that.
cl_command_queue own_queue(struct object *context, const struct object *device);
cl_command_queue own_queue_with(struct object *context, const struct object *device,
                                const cl_queue_properties *properties);
void own_release_queue(struct object *context, cl_command_queue queue);

cl_mem own_buffer(struct object *context, cl_mem_flags flags, size_t size, void *host_pointer);
cl_mem own_zeroed_buffer(struct object *context, size_t size);
cl_mem own_sub_buffer(struct object *context, cl_mem whole, size_t offset, size_t size);
// Counts one of the program's whose last release clsan has put off.
void own_take_over_buffer(struct object *context);
// Where that would wait for the program's commands, it is put off.
void own_release_buffer(struct object *context, cl_mem buffer);
// Carries out those that no longer would, and for `context`, which may be NULL, all.
void own_releases_catch_up(const struct object *context);
void own_releases_after_fork(void);

struct own_unit {
    const char *options, *source;
};

// Built for the device: in one step, or with `link_options` in parts. If that fails and `log` is not NULL, it is given
// the log in arena memory.
cl_program own_program(struct object *context, const struct object *device, const struct own_unit *units, size_t count,
                       const char *link_options, char **log);
void own_release_program(struct object *context, cl_program program);

// A context's reference count as it would be without these objects.
cl_uint own_references_taken_from(struct object *context, cl_uint count);
