// The note about the launch that first made a NaN.
#pragma once

#include "finding/finding.h"
#include "model/commands.h"
#include "record/contents.h"

// Takes the launches as their summaries come in.
void nans_consider(struct command *launch, const struct argument_contents *arguments, size_t count);
// For full checks to say where a kernel gets one. The note then waits for the exit.
void nans_take_line(const struct command *launch, const char *what, const char *place, struct kernel_line line);
void nans_at_exit(void);
void nans_after_fork(void);
