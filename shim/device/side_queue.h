// A queue of clsan's own in each context, so that its reads never wait behind the program's commands.
#pragma once

#include "call/call.h"

// Taking it opens it too, but not once the context's last release has begun.
void side_queue_open(struct object *context);
// NULL if there can be none. Either way it has to be given back.
cl_command_queue side_queue_take(struct object *context);
void side_queue_give_back(struct object *context);
// Closes it when the program is done with the context, which it would keep alive. This comes after all its users.
void side_queue_before(const struct call *call, const struct function_row *row);
// Takes what the queue and `own_objects` add out of a context's reference count.
void side_queue_after(const struct call *call, const struct function_row *row);
