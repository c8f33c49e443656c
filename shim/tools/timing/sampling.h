// timing=sampled: which commands are timed, and what the others are taken to have cost.
#pragma once

#include "model/commands.h"

// Whether the command that a call has described can go untimed.
bool sampling_skips(const struct call *call);
void sampling_learn(const struct command *command, uint64_t duration_ns);
// 0 if there is none.
uint64_t sampling_estimate_ns(const struct command *command);
