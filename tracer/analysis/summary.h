// What a set of traces adds up to. The arrays are stb's.
#pragma once

#include "analysis/durations.h"
#include "trace/traces.h"

// The commands of one kernel, or of one function that transfers.
struct activity {
    const char *name;
    uint64_t commands;
    uint64_t bytes, timed_bytes;
    struct durations times; // on the device, of those that were timed
};

struct described_call {
    char *text;
    uint32_t thread, site;
    uint64_t start_ns;
};

enum { MOST_UNFINISHED = 20, LAST_CALLS = 8 };

struct process_summary {
    struct trace *trace;
    uint64_t calls, commands, failed_calls;
    uint64_t blocked_ns, build_ns, builds;
    uint64_t busy_ns, idle_ns; // of the devices, between the start of the first command and the end of the last
    uint64_t peak_memory;
    struct described_call *unreturned, *unfinished, *last; // the first MOST_UNFINISHED of the unfinished
    uint64_t unfinished_count;
};

// Findings of one rule at one place, with the same message apart from its numbers.
struct finding_group {
    const struct traced_finding *first;
    struct trace **traces;
    uint64_t count;
};

struct summary {
    struct process_summary *processes;
    struct activity *kernels, *transfers; // most device time first
    struct finding_group *findings;       // errors first
    size_t errors, warnings;              // groups, and findings that a trace could only count
};

// Reads the traces. The summary points into them.
struct summary summarise(struct trace **traces);
void summary_free(struct summary *summary);

// "ranks 0-3", or the processes' names. The caller frees it.
char *group_processes_text(const struct finding_group *group);
// Whether two messages differ only in their numbers.
bool same_but_for_numbers(const char *a, const char *b);
