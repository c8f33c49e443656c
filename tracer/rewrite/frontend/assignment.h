// Whether a variable without an initialiser is certainly assigned before each place that reads it.
#pragma once

#include "rewrite/frontend/program.h"

// For one in a register. It errs on the side of no.
bool is_always_assigned_first(const struct variable *variable);
