// Which conditions can differ between the work-items of a group. Only those need their outcomes counted.
#pragma once

#include "rewrite/frontend/program.h"

// Sets `may_diverge` on each `if`, `switch` and loop of the function that work-items may take, or come to, differently.
void find_divergent_statements(const struct function *function);
