// Works out which bytes a call reads and writes.
#pragma once

#include "model/calls.h"

// The handles must have been resolved. A malformed request is left empty, for the driver to reject.
void transfer_describe(struct call *call, const struct function_row *row);
