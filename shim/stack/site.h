// A site is a call stack, kept once however often it recurs. The caller holds the lock.
#pragma once

#include "base/intern.h"
#include "base/text.h"

#include <ucontext.h>

struct frame {
    struct interned *path;     // of the module, or of the Python file
    struct interned *identity; // the module's build id, or the Python function's name
    uint64_t position;         // the address in the module's file, or the line
    bool is_python;
};

// A site in the user's terms. Every string is printable, and empty if unknown.
struct site_text {
    const char *location; // "main.c:12"
    const char *function;
    const char *file, *line, *source; // the full path, the line's number and its text
    const char *stack;                // a line for each frame: its function, location, file and module, between tabs
};

struct site {
    struct table_entry entry;
    uint32_t id;           // from 1
    uint32_t in_trace;     // the generation of the trace that defines it
    struct site_text text; // NULLs until site_text
    size_t frame_count;
    struct frame frames[];
};

// Where this thread is. `caller` is the return address into the program, in case the stack cannot be walked.
// `anchor` is in the frame of the wrapper that it called.
struct site *site_of_call(const void *caller, const void *anchor);

static inline struct site *site_here(const void *caller) {
    return site_of_call(caller, NULL);
}

// Where a signal interrupted this thread.
struct site *site_of_signal(const ucontext_t *context);

// The first time for each site, this runs the helper and so lets go of the lock.
const struct site_text *site_text(struct site *site);

// "main.c:12", for use in a finding. That is composed with the lock held, so a location that is not known yet is
// given as a placeholder. The next functions deal with those.
const char *site_location(struct site *site);
// The first site with a placeholder in the text whose location is still not known, or NULL.
struct site *site_unknown_in(const char *text);
void site_fill_in_locations(struct text *into, const char *text);
// The same with other text for each.
void site_replace_placeholders(struct text *into, const char *text, const char *(*text_for)(struct site *site));

struct site *site_with_key(uint64_t key);
