// What the files of this folder share.
#pragma once

#include "device/own.h"
#include "tools/instrument/instrument.h"
#include "tools/instrument/protocol.h"
#include "tools/tool.h"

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

struct checked_kernel {
    const char *name, *parameters;
    const char *reason; // why it is not checked, or NULL
    struct spare *handles;
    bool is_measured;
    size_t group_limit; // beyond which a launch may fail for the checked one alone
    bool group_limit_is_lower;
    cl_ulong local_memory;
};

// A program's checked copy for one device.
struct checked_program {
    struct table_entry entry;
    uint32_t build;
    struct checked_program *older;   // while the driver may yet reject this build
    struct object *program, *device; // pinned
    unsigned users;                  // the table, and reports
    const char *reason;              // why there is none after all, or NULL
    char *reply;                     // the rewriter's, which the strings here point into
    char *recipe;                    // the same, whole
    const char *options, *source;
    size_t report_size;
    struct rows lines, barriers, objects;
    struct checked_kernel *kernels;
    size_t kernel_count;
    cl_program handle;
    struct spare *clean_reports;
};

// rewriting.c. Fills in what the rewriter gives, or the reason.
void rewrite_program(struct checked_program *checked);

// The same for a program from a binary, from what was kept when that was saved.
void recall_rewritten(struct checked_program *checked, const char *binary_key);
void keep_rewritten(const struct checked_program *checked, const char *binary_key);

// binaries.c
// After the program has been given its binaries, and after it has made a program from some.
void binaries_saved(const struct call *call);
void binaries_loaded(const struct call *call);
// What tells the binary that a program was made from for a device, or NULL.
const char *binary_key_of(const struct object *program, const struct object *device);

// programs.c
// For each device that a clBuildProgram names: makes its checked program, and drops those from a range of builds.
void checked_programs_build(const struct call *call);
void checked_programs_drop_builds(const struct call *call, uint32_t first, uint32_t last);
struct checked_program *checked_program_of(const struct object *program, const struct object *device);
struct checked_program *checked_program_for(const struct object *kernel, const struct object *device);
void checked_program_let_go(struct checked_program *checked);
void checked_programs_drop(const struct object *program);
void checked_programs_drop_context(const struct object *context);
// A buffer can keep the queue that last used it, and so the context.
void checked_programs_release_reports(const struct object *context);
// If it fails, that becomes the checked program's reason.
cl_program build_for(struct checked_program *checked, const char *source, const char *options);

// launches.c
struct substitution *substitute_checked_kernel(struct call *call);
// Accepts NULL.
void substitution_commit(const struct call *call, struct substitution *with);
void substitution_rollback(struct substitution *with);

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
struct report_place report_place_for(struct checked_program *checked, const struct call *call);
void reports_read_due(void);
void reports_leave_context(const struct object *context);
void reports_after_fork(void);

// misses.c
// Returns whether the report has nothing in it.
bool report_contents(const struct checked_program *checked, const uint8_t *bytes,
                     struct checked_launch *const *launches, size_t count);
