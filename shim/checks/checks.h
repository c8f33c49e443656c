// When the checks run. They read the model and leave it as it is, apart from noting what has been diagnosed.
// The caller holds the lock.
#pragma once

#include "model/commands.h"

// Before a call is passed on, in this order. Each returns false if it has refused the call.
// Whether its handles are right and its pointers safe to follow.
bool parameters_pass(struct call *call, const struct function_row *row);
// Once its transfer has been described.
bool request_passes(struct call *call, const struct function_row *row);
// For an enqueue, once its command has been described.
bool command_passes(struct call *call);

// When the driver has returned from an enqueue, and before the model hears of it.
void check_accepted_command(struct call *call);
void check_after(struct call *call, const struct function_row *row);
// Without the lock: whether a clSetKernelArg only replaces this thread's own value with another like it, and no check
// could object. If the value is a handle, gives its object.
bool argument_is_plainly_right(const struct object *kernel, const union arguments *arguments, const void *caller,
                               struct object **object);
// Refuses a call that the loader has no function for.
void check_missing_function(struct call *call);

// The host has just learnt that the command is complete.
void check_settled_command(const struct command *command);
void check_failed_command(const struct command *command, cl_int status);
void check_finished_build(enum function function, struct object *program, struct site *site, cl_int status);
void check_driver_message(const char *message, struct site *context_site);

// The program is freeing or unmapping a range. Returns whether a pending command needs it kept.
bool check_host_release(const char *function, uintptr_t start, size_t size, const void *caller);

// Set once any thread has waited for a user event. From then on a thread's end can make a deadlock certain.
extern _Atomic bool threads_at_user_events;
void check_thread_exit(void);

// `after_destructors` is false if the program may yet release things.
void check_at_exit(bool after_destructors);
