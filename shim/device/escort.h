// Commands of clsan's that run in the program's queue, just ahead of a launch or just behind it. So they wait for what
// it waits for, user events included, and the host need not.
#pragma once

#include "model/commands.h"

struct escort {
    struct call *launch;
    bool is_behind;
    bool has_failed;
    cl_event last; // of its commands so far
};

struct wait_list {
    cl_uint count;
    const cl_event *events;
};

struct wait_list escort_waits(const struct escort *escort);
bool escort_take(struct escort *escort, cl_int status, cl_event event);

// The arguments are those between its queue and its waits. Nothing is enqueued after a failure.
#define ESCORT(escort, function, ...) \
    ({ \
        cl_event event_ = NULL; \
        struct wait_list waits_ = escort_waits(escort); \
        cl_int status_ = (escort)->has_failed ? CL_INVALID_OPERATION \
                                              : DRIVER(function, object_handle((escort)->launch->queue), __VA_ARGS__, \
                                                       waits_.count, waits_.events, &event_); \
        escort_take(escort, status_, event_); \
    })

// A new reference to the last command's event, or NULL after a failure.
cl_event escort_event(const struct escort *escort);
// Waits for its commands so far, unless that could be for ever. Returns whether they are over.
bool escort_wait(const struct escort *escort);
// From here on the launch follows those ahead of it, and what follows the launch follows those behind it.
void escort_end(struct escort *escort);

// For any call that is about to enqueue.
void escorts_hold_back(struct call *call);
// Waits for those behind a launch that the host knows to be over, since it may then take back its memory.
void escorts_catch_up(void);
void escorts_leave_context(const struct object *context);
void escorts_after_fork(void);
