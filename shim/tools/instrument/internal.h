// What the files of this folder share.
#pragma once

#include "base/arena.h"
#include "model/commands.h"
#include "tools/instrument/exact.h"
#include "tools/instrument/protocol.h"

// Handles that are not in use, to be taken again.
struct spare {
    struct spare *next;
    void *handle;
};

static inline void spare_put(struct spare **spares, void *handle) {
    struct spare *spare = arena_allocate(sizeof *spare);
    *spare = (struct spare){*spares, handle};
    *spares = spare;
}

static inline void *spare_take(struct spare **spares) {
    struct spare *spare = *spares;
    void *handle = spare ? spare->handle : NULL;
    *spares = spare ? spare->next : NULL;
    arena_free(spare);
    return handle;
}

enum { MOST_FIELDS = 4 };

// A row of the rewriter's table.
struct row {
    const char *fields[MOST_FIELDS];
};

struct rows {
    struct row *rows;
    size_t count;
};

struct twin_kernel {
    const char *name, *parameters;
    const char *reason; // why it is not checked, or NULL
    struct spare *handles;
    bool is_measured;
    size_t group_limit; // beyond which a launch may fail for the twin alone
    bool group_limit_is_lower;
    cl_ulong local_memory;
};

// A program's checked copy for one device.
struct twin {
    struct table_entry entry;
    struct object *program, *device; // pinned
    unsigned users;                  // the table, and reports
    const char *reason;              // why there is none after all, or NULL
    char *reply;                     // the rewriter's, which the strings here point into
    const char *options, *source;
    size_t report_size;
    struct rows lines, objects;
    struct twin_kernel *kernels;
    size_t kernel_count;
    cl_program handle;
    struct spare *clean_reports;
};

// rewriting.c. Fills in what the rewriter gives, or the reason.
void rewrite_program(struct twin *twin);

// twins.c
void twins_build(const struct call *call);
struct twin *twin_of(const struct object *program, const struct object *device);
void twin_let_go(struct twin *twin);
void twins_drop(const struct object *program);
void twins_drop_context(const struct object *context);
// A buffer can keep the queue that last used it, and so the context.
void twins_release_reports(const struct object *context);
// Both count the objects, since each may show in the context's reference count. A failed build sets the twin's reason.
cl_program own_program(struct twin *twin, const char *source, const char *options);
cl_mem own_zeroed_buffer(struct object *context, size_t size);
void release_own_program(struct object *context, cl_program program);
void release_own_buffer(struct object *context, cl_mem buffer);
// Around a call that the driver may complain of to the program's callback.
void provocation_begins(void);
void provocation_ends(bool failed);

// launches.c
void launch_twin(struct call *call);
void launch_concluded(struct call *call);

// reports.c
struct checked_launch {
    struct command *command; // pinned
    bool was_rejected;
    struct {
        struct object *memory; // pinned
        uint64_t before;
    } arguments[];
};

struct report_place {
    cl_mem buffer;
    cl_uint number;
    struct checked_launch *launch;
};

// Enters a launch in a report. The buffer is NULL if there can be none.
struct report_place report_place_for(struct twin *twin, const struct call *call);
void reports_drop_context(const struct object *context);

// misses.c
void report_misses(const struct twin *twin, const struct miss *misses, struct checked_launch *const *launches,
                   size_t count);
