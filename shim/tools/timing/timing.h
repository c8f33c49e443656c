// Device times. clsan keeps an event for each command and reads them in batches, where the program waits anyway.
// The caller holds the lock, which these let go of while they ask the driver.
#pragma once

#include "model/commands.h"

void timing_before(struct call *call, const struct function_row *row);
// Between a successful enqueue and the model's hearing of it.
void timing_keep_event(struct call *call, const struct function_row *row);
void timing_after(struct call *call, const struct function_row *row);

// Records and unpins retired commands. They are complete, or at least the host has been told so.
void timing_collect(struct command **commands, size_t count);
// The same where the driver must not be called, as in its callbacks: timing_collect_postponed does the work.
void timing_collect_later(struct command *command);
bool timing_has_postponed(void);
void timing_collect_postponed(void);
// Records the pending commands that happen to be complete, without waiting for any.
void timing_poll_all(void);

// A forked child must leave its parent's events alone: their locks may be held by threads that it lacks.
void timing_after_fork(void);

// Called for each command that ended in an error.
extern void (*timing_on_failure)(const struct command *command, cl_int status);
