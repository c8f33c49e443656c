// A queue of clsan's own for each device of a context, so that its commands are not ordered after the program's.
// They can still be stuck behind them on a busy device, so nothing may block on such a queue.
#pragma once

#include "model/calls.h"

// Taking one opens it too, but not once the context's last release has begun.
void side_queue_open(struct object *context, const struct object *device);
// NULL if there can be none. Either way it has to be given back.
cl_command_queue side_queue_take(struct object *context, const struct object *device);
void side_queue_give_back(struct object *context);
// They would keep the context alive. Any that are taken are closed when they are given back.
void side_queues_close(struct object *context);
