// Calls: to the program's own functions, which are handed bounds, and to built-ins that use memory.
#pragma once

#include "tree.h"

// Returns the bounds of the result, as accesses.h has them.
const char *visit_call(struct node *call);
