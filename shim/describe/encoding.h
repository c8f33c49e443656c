// A call's arguments and results in the form that the trace and record/values.h take.
#pragma once

#include "base/text.h"
#include "model/calls.h"
#include "model/kernels.h"

// Encodes them the first time, so that they show the objects as they were then.
const struct encoder *call_arguments(struct call *call, const struct function_row *row);
void encode_results(struct encoder *out, const struct call *call, const struct function_row *row);

// The call as text. `signature` names a launch's kernel and its arguments.
void add_encoded_call(struct text *text, enum function function, const struct signature *signature, const void *bytes,
                      size_t size);
