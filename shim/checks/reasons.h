// For a call that the driver rejected: which of the specification's conditions failed, with the values.
// Each returns whether it found one, and then has added it to `why`.
#pragma once

#include "checks/verdict.h"

bool reason_in_parameters(struct text *why, const struct call *call);
bool reason_in_memory_creation(struct text *why, const struct call *call);
bool reason_in_command(struct text *why, const struct call *call);
bool reason_in_program(struct text *why, const struct call *call);
bool reason_in_setup(struct text *why, const struct call *call);

// The first object among the parameters that belongs to another context than those before it.
const struct object *object_of_other_context(const struct call *call, const struct object **first);
