// What a set of traces adds up to. The arrays are stb's.
#pragma once

#include "analysis/durations.h"
#include "analysis/finding_groups.h"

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

struct summary {
    struct process_summary *processes;
    struct activity *kernels, *transfers; // most device time first
    struct finding_group *findings;       // errors first
    struct finding_counts counts;
};

// Reads the traces. The summary points into them.
struct summary summarise(struct trace **traces);
void summary_free(struct summary *summary);
