// A queue of clsan's own in each context, so that its reads never wait behind the program's commands.
#pragma once

#include "objects/object.h"

// NULL if there can be none. Either way it has to be given back.
cl_command_queue side_queue_take(struct object *context);
void side_queue_give_back(struct object *context);
// A queue keeps its context alive, which would show.
void side_queue_close(struct object *context);
