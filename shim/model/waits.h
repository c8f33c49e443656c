// Questions about the happens-before relation.
#pragma once

#include "model/commands.h"

struct blocker {
    const struct object *user_event; // one that is not set yet, and that the wait cannot end without
    const struct command *gated;     // the command that waits for it directly, if any
    const struct command *likeliest; // of the commands waited for, to be the one that is running
};

// What a blocking call is waiting for.
struct blocker wait_blocker(const struct call *call);

// A command that a blocking call waits for, in a queue that neither it nor this thread has flushed; or NULL.
const struct command *unflushed_command_behind(const struct call *call);

// One that the driver has said is running, or NULL.
const struct command *command_seen_running(void);
// Whether a command that has been enqueued cannot start until the host sets a user event.
bool command_waits_for_host(struct command *command);

// Whether nothing makes `later`, which has been described, wait for the pending command `earlier`.
// The search is bounded, and when it gives up the answer is no.
bool certainly_unordered(const struct command *earlier, struct command *later);
