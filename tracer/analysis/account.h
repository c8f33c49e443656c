// Where the time of a process went, on the host and on its devices.
#pragma once

#include "analysis/activities.h"
#include "trace/trace.h"

// Of all the processes together.
struct time_tables {
    struct activities kernels, transfers; // by name
    struct activities launches;           // by kernel and work size
    struct activities functions, sites, builds, waits;
};

struct time_account {
    uint64_t wall_ns;
    // These add up to the wall time. Where threads overlap, the earlier one counts.
    uint64_t build_ns, wait_ns, other_calls_ns, outside_ns;
    uint64_t wait_on_work_ns, wait_on_delay_ns; // parts of the waits
    // These three add up to the time from the first command's being ready to the end of the last.
    uint64_t busy_ns, delay_ns, idle_ns;
    uint64_t builds;
    uint64_t timed;     // commands
    uint64_t estimates; // those of them whose time timing=sampled has estimated
};

struct accountant *accountant_new(struct time_tables *tables, struct trace *trace);
void accountant_take(struct accountant *accountant, const struct traced_call *call, uint64_t duration_ns);
// Frees it.
struct time_account accountant_finish(struct accountant *accountant);

void time_account_add(struct time_account *sum, const struct time_account *part);

void time_tables_sort(struct time_tables *tables);
void time_tables_free(struct time_tables *tables);
