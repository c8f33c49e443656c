// Objects, calls and commands as findings show them. Every function accepts a NULL finding.
#pragma once

#include "finding/finding.h"
#include "model/commands.h"

// "  buffer#1: 4000 bytes, CL_MEM_READ_ONLY, created at main.c:12"
void finding_note_object(struct finding *finding, const struct object *object);
void finding_note_call(struct finding *finding, const char *label, struct call *call);
// The call that enqueued it, and where.
void finding_note_command(struct finding *finding, const char *label, const struct command *command);
// Those that are not known to be complete, oldest first. `queue` is NULL for every queue's.
void finding_note_pending(struct finding *finding, const char *label, const struct object *queue);

// "kernel add_one" or "clEnqueueReadBuffer", to be used in place.
struct command_name {
    char text[160];
};
struct command_name command_name(const struct command *command);
// "kernel add_one, through counts," or "clEnqueueReadBuffer"
struct command_name user_name(const struct command *command, int argument);

// "128 x 128"
struct sizes_text {
    char text[72];
};
struct sizes_text sizes_text(const size_t *sizes, size_t count);

// Mentions kernels=exact, if that is off and could say more about the launch.
void finding_note_exact_checks(struct finding *finding, const struct command *launch);
