// What timing costs the run, and the note that says so.
#pragma once

#include "model/commands.h"

void price_add_reading(uint64_t spent_ns);
// For a command that has been timed.
void price_add_event(const struct command *command);
void price_judge(void);
void price_after_fork(void);
