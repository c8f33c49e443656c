// What a set of traces adds up to. The arrays are stb's.
#pragma once

#include "analysis/account.h"
#include "analysis/finding_groups.h"

struct described_call {
    char *text;
    uint32_t thread, site;
    uint64_t start_ns;
};

enum { MOST_UNFINISHED = 20, LAST_CALLS = 8 };

struct process_summary {
    struct trace *trace;
    uint64_t calls, commands, failed_calls;
    struct time_account time;
    uint64_t peak_memory;
    struct described_call *unreturned, *unfinished, *last; // the first MOST_UNFINISHED of the unfinished
    uint64_t unfinished_count;
};

struct summary {
    struct process_summary *processes;
    struct time_tables tables;
    struct finding_group *findings; // errors first
    struct finding_counts counts;
};

// Reads the traces. The summary points into them.
struct summary summarise(struct trace **traces);
void summary_free(struct summary *summary);
