// What the files of this folder share.
#pragma once

#include "base/options.h"
#include "base/tables.h"
#include "device/own.h"
#include "device/spares.h"
#include "model/kernels.h"
#include "model/recipes.h"
#include "tools/instrument/instrument.h"
#include "tools/instrument/report_format.h"
#include "tools/tool.h"

enum { MOST_TRIALS = 4 };

// Under kernels=full, a launch takes the first of these that fits. The second allows for an argument that is only read
// to be memory that another writes, and the third also keeps the shadow of local memory in global memory.
enum variant { VARIANT_FULL, VARIANT_ALIASED, VARIANT_SPILLED, VARIANT_EXACT, VARIANTS };

static inline enum variant wanted_variant(void) {
    return options.kernels == KERNELS_FULL ? VARIANT_FULL : VARIANT_EXACT;
}

struct checked_kernel {
    const char *name, *passings, *paddings;
    unsigned traits;
    size_t local_room;
    size_t refused_group; // the smallest that the driver would not launch, or 0
    const char *reason;   // why it is not trusted, or NULL
    struct spare *handles;
    bool is_measured;
    size_t group_limit; // beyond which a launch may fail for the checked one alone
    bool group_limit_is_lower;
    cl_ulong local_memory;
    uint64_t tried_groups[MOST_TRIALS]; // hashes of their sizes
    unsigned trials;
    size_t largest_tried;
};

// A program's checked copy for one device.
struct checked_program {
    struct table_entry entry;
    uint64_t recipe;                 // its serial number
    struct object *program, *device; // pinned
    enum variant variant;
    unsigned users;    // the table, launches and reports
    uint32_t maker;    // the thread that is at work on it, or 0
    bool is_made;      // or has failed for good
    bool was_bypassed; // by a launch, before it was made
    unsigned failed_probes;
    const char *reason; // why there is none, or NULL
    char *reply;        // the rewriter's, which the strings here point into
    struct own_unit *units;
    size_t unit_count;
    const char *link_options, *added_options;
    size_t report_size;
    unsigned traits;
    struct rows lines, barriers, objects, values;
    struct checked_kernel *kernels;
    size_t kernel_count;
    cl_program handle;
    struct spare *clean_reports;
};

static inline size_t findings_size(const struct checked_program *checked) {
    return report_findings_size(larger(checked->lines.count, 1) * miss_kinds(checked->variant != VARIANT_EXACT),
                                checked->barriers.count);
}

// rewriting.c. Fills in what the rewriter gives, or the reason. Returns false if a later try may do better.
bool rewrite_program(struct checked_program *checked, const char *request, const struct recipe *recipe, bool may_wait);
// If it fails, that becomes the checked program's reason.
cl_program build_for(struct checked_program *checked, const struct own_unit *units, size_t count,
                     const char *link_options);

// programs.c
// After a build, a compile or a link, while the headers are still as they were.
void checked_programs_make(const struct call *call, struct object *program);
// It is made if need be, and has to be let go. NULL if the program has no recipe for the device.
struct checked_program *checked_program_for(const struct call *launch, enum variant variant);
// The same only if it is there already, and without a hold on it.
struct checked_program *checked_program_if_any(const struct call *launch);
void checked_program_let_go(struct checked_program *checked);
void checked_programs_drop(const struct object *program);
void checked_programs_drop_context(const struct object *context);
// A buffer can keep the queue that last used it, and so the context.
void checked_programs_release_reports(const struct object *context);
void checked_programs_after_fork(void);

struct script;

// arguments.c. Each returns whether all were taken.
// They go in order to a kernel, or without one into a rehearsal's script.
struct receiver {
    cl_kernel handle;
    struct script *script;
    cl_uint next;
};

// Those of the program's kernel. `stand_ins` may be NULL, or have a buffer to take any argument's place.
bool copy_arguments(const struct object *kernel, struct receiver *to, const cl_mem *stand_ins);

struct added_arguments {
    cl_mem report;
    cl_uint launch;
    cl_mem allocations;
    const struct launch_shadows *shadows; // NULL under exact
};

bool add_arguments(const struct object *kernel, const char *passings, struct receiver *to,
                   struct added_arguments added);
// How far an argument is into its object.
uint64_t argument_origin(const struct argument *argument);
// The list that a kernel looks pointers up in, or NULL if it would be empty or too long.
cl_mem list_shared_allocations(struct object *context);

// The size that a kernel is told for it.
uint64_t argument_extent(const struct kernel *kernel, const struct argument *argument);

// settings.c: what clSetKernelExecInfo has been told.
void setting_made(const struct call *call);
void settings_cloned(const struct object *original, struct object *clone);
bool copy_settings(const struct object *kernel, cl_kernel handle);

// Of a parameter's pointee: a character for each byte, 1 for padding. Returns their number, which is 0 if it has none.
size_t padding_of(const struct checked_kernel *kernel, size_t index, const char **bytes);

// trial.c. Holds a checked kernel's first launches against the original's, on copies, and may give it a reason.
void try_checked_kernel(struct call *launch, struct checked_program *checked, struct checked_kernel *kernel,
                        cl_kernel handle);

// rehearsal.c
bool script_add_value(struct script *script, size_t size, const void *value);
bool script_add_object(struct script *script, const struct object *object);
// One of clsan's own, which is taken to be zeros.
bool script_add_buffer(struct script *script, cl_mem buffer);
// Runs the launch in another process. Returns the reason if the checked kernel does not survive that, or NULL.
const char *rehearse(struct call *launch, const struct checked_program *checked, const struct checked_kernel *kernel);
bool is_fragile(const struct object *device);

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
struct report_place report_place_for(struct checked_program *checked, struct call *call);
void reports_read_due(void);
void reports_leave_context(const struct object *context);
void reports_after_fork(void);

// misses.c
bool report_is_empty(const struct checked_program *checked, const uint8_t *bytes);
// Returns whether the report is all zeros, and so can be used again.
bool report_contents(const struct checked_program *checked, const uint8_t *bytes,
                     struct checked_launch *const *launches, size_t count);
