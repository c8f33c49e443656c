// The suppressions in force in this process. The caller holds the lock.
#pragma once

#include "finding/suppressions.h"

void suppressions_load(void);
bool is_suppressed(const struct suppression_subject *subject);
// Under `clsan run` this is left to it, since another process may use them.
void suppressions_list_unused(void);
