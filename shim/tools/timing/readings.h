// Reading commands' events. Apart from readings_add, these let go of the lock while they ask the driver.
#pragma once

#include "tools/timing/timing.h"

// For a retired command. It is complete, or at least the host has been told so.
void readings_add(struct command *command);
// Records all that have been added.
void readings_collect(void);
// Their events' locks may be held by threads that a forked child lacks.
void readings_after_fork(void);

// None of these waits for a command.
enum poll_mode { UNTIL_ONE_IS_RUNNING, ALL, ALL_AND_LET_GO };
// Records the pending commands that happen to be complete: of a queue, and of a context or, for NULL, all.
void poll_queue(struct object *queue, enum poll_mode mode);
void poll_queues(const struct object *context, enum poll_mode mode);
// Also notes which are running, and releases nothing. The lock must be frozen.
void poll_at_death(void);
