// Device times. clsan keeps an event for each command and reads them in batches, where the program waits anyway.
#pragma once

#include "model/commands.h"

// Called for each command that ended in an error.
extern void (*timing_on_failure)(const struct command *command, cl_int status);
