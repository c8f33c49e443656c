// Programs, and the build option that makes drivers tell their kernels' signatures.
#pragma once

#include "call/call.h"

struct object *program_created(struct call *call);
// The result of clLinkProgram, which a callback may get to see before the call has returned.
struct object *program_linked(cl_program handle, struct object *context, struct site *site);
void program_discarded(struct object *program);

// Before a build, compile or link is passed on.
void program_prepare_build(struct call *call);
// For a call that has failed. If it was a build with the option, takes that out again and returns true.
bool program_retry_build(struct call *call);
// Afterwards, for the program that has the options now.
void program_note_options(struct object *program, const char *options, bool extended);
// Makes queries answer as if the option had not been added.
void program_disguise_query(struct call *call);

cl_build_status program_build_status(const struct object *program, const struct object *device);
struct object *program_first_built_device(const struct object *program);
