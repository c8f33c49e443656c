// Turns profiling on for every queue, and hides that from a program that did not ask for it.
#pragma once

#include "call/call.h"

void profiling_before(struct call *call, const struct function_row *row);
void profiling_after(struct call *call, const struct function_row *row);
