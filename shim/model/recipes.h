// How a program was built for a device, so that clang can read it too. base/rewriter_protocol.h has the form.
#pragma once

#include "model/calls.h"

struct recipe {
    struct recipe *next;   // the newest comes first
    struct object *device; // pinned
    uint64_t serial;
    uint32_t build;   // of its program
    uint64_t time_ns; // of that, if it read files and is this process's own
    char *text;
    struct reading *reading; // see model/facts.h
};

// For a build, a compile or a link that is about to begin: one for each device. Their facts are asked for.
struct recipe *recipes_for_call(const struct call *call);
// For a program from a binary. It takes over the text.
struct recipe *recipe_recalled(struct object *device, char *text);
// For a binary that is known to be what a build of the source would give now.
struct recipe *recipe_of_source(struct object *device, const char *source, const char *options);
// Accepts NULL.
void recipes_free(struct recipe *recipes);

// They count from the program's present build.
void program_add_recipes(struct object *program, struct recipe *recipes);
// Once the driver has begun that build, or refused to.
void program_settle_recipes(struct object *program, uint32_t build, bool has_begun);

// That of a build or the last before it. A sub-device runs what was built for its parent. NULL if there is none.
struct recipe *recipe_for(const struct object *program, const struct object *device, uint32_t build);

// The input for the rewriter, in arena memory.
char *rewriter_request(const char *request, const struct object *device, const char *answers, uint64_t time_ns,
                       const char *recipe);
