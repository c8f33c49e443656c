// A queue of clsan's own in each context, so that its reads never wait behind the program's commands.
#pragma once

#include "objects/object.h"

// NULL if there can be none. Either way it has to be given back.
cl_command_queue side_queue_take(struct object *context);
void side_queue_give_back(struct object *context);
// When the program is done with the context, which the queue would keep alive.
void side_queue_close(struct object *context);
// The answer to a query of the context's reference count, less what the queue and `own_objects` add to it.
cl_uint without_own_references(struct object *context, cl_uint count);
