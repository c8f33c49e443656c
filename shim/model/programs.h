// Programs and their builds.
#pragma once

#include "model/calls.h"

// Those of a clCreateProgramWithSource, in arena memory.
char *join_sources(const struct call *call);
struct object *program_created(struct call *call);
// The result of clLinkProgram, which a callback may get to see before the call has returned. It takes the recipes.
struct object *program_linked(cl_program handle, struct object *context, struct site *site, const char *options,
                              struct recipe **recipes);
void program_discarded(struct object *program);

// A build is noted beforehand, since its callback may come first, and is taken back if the driver does not begin it.
void program_before_build(struct call *call);
void program_after_build(struct call *call);

bool program_was_never_built_for(const struct object *program, const struct object *device);
cl_build_status program_build_status(const struct object *program, const struct object *device);
struct object *program_first_built_device(const struct object *program);
