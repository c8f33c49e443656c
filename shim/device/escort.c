#include "device/escort.h"

#include "base/arena.h"
#include "base/clock.h"
#include "device/events.h"

enum { PATIENCE_S = 20, PATIENCE_WHILE_BUSY_S = 2 };

struct rearguard {
    struct link link;
    struct command *launch; // pinned
    cl_event event;
    unsigned users;
};

static struct list rearguards;

struct wait_list escort_waits(const struct escort *escort) {
    const struct call *launch = escort->launch;
    if (escort->last)
        return (struct wait_list){1, &escort->last};
    if (escort->is_behind)
        return (struct wait_list){!!launch->command->event, launch->command->event ? &launch->command->event : NULL};
    return (struct wait_list){launch->wait_count, launch->wait_count ? launch->waits : NULL};
}

bool escort_take(struct escort *escort, cl_int status, cl_event event) {
    escort->has_failed |= !succeeded(status);
    if (escort->has_failed)
        return false;
    if (escort->last)
        DRIVER(clReleaseEvent, escort->last);
    escort->last = event;
    return true;
}

cl_event escort_event(const struct escort *escort) {
    return escort->last && !escort->has_failed && succeeded(DRIVER(clRetainEvent, escort->last)) ? escort->last : NULL;
}

// A kernel ahead may be waiting for the host in a way that clsan cannot see. That is found out only once.
bool escort_wait(const struct escort *escort) {
    static bool has_given_up;
    const struct command *launch = escort->launch->command;
    if (!escort->last || launch->is_gated || whereabouts.in_callback || has_given_up)
        return false;
    for (size_t i = 0; i < launch->dependency_count; i++)
        if (launch->dependencies[i]->queue->references)
            DRIVER(clFlush, object_handle(launch->dependencies[i]->queue));
    DRIVER(clFlush, object_handle(launch->queue));
    uint64_t deadline = now_ns() + PATIENCE_S * SECOND_NS;
    cl_int status = event_poll(launch->queue->context, escort->last, (struct patience){deadline, deadline});
    has_given_up = status > CL_COMPLETE;
    return status == CL_COMPLETE;
}

static void let_go(struct rearguard *rearguard) {
    if (--rearguard->users)
        return;
    DRIVER(clReleaseEvent, rearguard->event);
    command_unpin(rearguard->launch);
    arena_free(rearguard);
}

void escort_end(struct escort *escort) {
    struct rearguard rearguard = {.launch = escort->launch->command, .event = escort->last, .users = 1};
    if (escort->last && escort->is_behind) {
        command_pin(rearguard.launch);
        list_append(&rearguards, arena_copy(&rearguard, sizeof rearguard));
    } else if (escort->last && !rearguard.launch->follows_all_earlier) {
        call_add_wait(escort->launch, escort->last);
    } else if (escort->last) {
        DRIVER(clReleaseEvent, escort->last);
    }
    escort->last = NULL;
}

static struct rearguard *rearguard_of(const struct command *launch, size_t skipped) {
    for (struct link *link = rearguards.last; link; link = link->previous)
        if (((struct rearguard *)link)->launch == launch && !skipped--)
            return (struct rearguard *)link;
    return NULL;
}

// Only those that wait for the launch anyway, so that this adds no way to wait for ever.
void escorts_hold_back(struct call *call) {
    const struct command *command = call->command;
    for (size_t i = 0; UNLIKELY(rearguards.first) && call->row->roles.waits && call->row->roles.event_out &&
                       i < command->dependency_count;
         i++) {
        const struct command *launch = command->dependencies[i];
        struct rearguard *rearguard;
        for (size_t done = 0; !(launch->queue == command->queue && command->follows_all_earlier) &&
                              (rearguard = rearguard_of(launch, done));
             done++) {
            rearguard->users++;
            if (succeeded(DRIVER(clRetainEvent, rearguard->event)))
                call_add_wait(call, rearguard->event);
            let_go(rearguard);
        }
    }
}

void escorts_catch_up(void) {
    uint64_t start = UNLIKELY(rearguards.first) ? now_ns() : 0;
    for (struct link *link = rearguards.first; link;) {
        struct rearguard *rearguard = (struct rearguard *)link;
        if (!rearguard->launch->awaited) {
            link = link->next;
            continue;
        }
        list_remove(&rearguards, link);
        event_poll(rearguard->launch->queue->context, rearguard->event,
                   (struct patience){start + PATIENCE_S * SECOND_NS, start + PATIENCE_WHILE_BUSY_S * SECOND_NS});
        let_go(rearguard);
        link = rearguards.first;
    }
}

void escorts_leave_context(const struct object *context) {
    for (struct link *link = rearguards.first; link;) {
        if (((struct rearguard *)link)->launch->queue->context != context) {
            link = link->next;
            continue;
        }
        list_remove(&rearguards, link);
        let_go((struct rearguard *)link);
        link = rearguards.first;
    }
}

void escorts_after_fork(void) {
    rearguards = (struct list){0};
}
