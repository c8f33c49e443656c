// How each call changes the model.
#pragma once

#include "model/calls.h"

// Releases are noted first: once the driver has them, another thread may be given the same handle.
void model_before(struct call *call, const struct function_row *row);
void model_after(struct call *call, const struct function_row *row);

// Whether a release gives up the program's last reference.
bool call_is_last_release(const struct call *call, const struct function_row *row);

// The program has been told an event's execution status. Accepts NULL.
void event_status_learnt(const struct object *event, cl_int status);
