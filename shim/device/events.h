// Learning that a command is over without blocking in the driver.
#pragma once

#include "model/commands.h"

// Times on the monotonic clock until which to go on asking: while the program has nothing on the platform's devices,
// and while it may have, which could hold up a command of clsan's for ever.
struct patience {
    uint64_t while_idle_ns, while_busy_ns;
};

// The last execution status that the event gave. Its queue must have been flushed.
cl_int event_poll(const struct object *context, cl_event event, struct patience patience);

// Sets a callback of clsan's own on an event of that queue, unless that is unsafe there.
bool call_back_when_done(const struct object *queue, cl_event event, event_callback callback, void *data);

// Until a count of clsan's non-blocking enqueues in progress is 0, so that what they name may be freed.
void wait_for_own_enqueues(const unsigned *count);
