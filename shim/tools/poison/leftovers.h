// Finds the pattern of new memory in what comes back to the host.
#pragma once

#include "model/commands.h"

// For a transfer that the driver has taken.
void leftovers_look_for(const struct call *call);
void leftovers_read_is_over(const struct command *command);
void leftovers_after_fork(void);
