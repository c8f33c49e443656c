// Platforms, devices, contexts and queues.
#pragma once

#include "model/calls.h"

struct object *platform_learn(cl_platform_id handle);
struct object *device_learn(cl_device_id handle);
struct object *sub_device_created(cl_device_id handle, struct object *parent, struct site *site);

// Whether its version of OpenCL is that one, which must be 3.0 or more, or a later one.
bool platform_has_version(const struct object *platform, unsigned major, unsigned minor);

// The platform that the program knows by this index, or NULL. Asking also teaches the model of it.
struct object *platform_at(size_t index);
// Likewise among all of a platform's devices.
struct object *device_at(const struct object *platform, size_t index);
// A handle need not have come through a call that clsan saw, so the driver is asked before one is called stray.
void devices_learn_all(void);

// Whether an address that is no known handle starts like a driver's object. Safe for any address.
bool looks_like_handle(const void *address);

bool device_has_extension(const struct object *device, const char *name, size_t length);
// The capabilities that any of its devices has.
cl_device_svm_capabilities context_svm(const struct object *context);
bool context_has_device(const struct object *context, const struct object *device);

struct object *context_created(struct call *call);
struct object *queue_created(struct call *call);
// The CL_QUEUE_PROPERTIES that a call to create a queue asks for.
cl_command_queue_properties queue_flags_requested(const struct call *call);
