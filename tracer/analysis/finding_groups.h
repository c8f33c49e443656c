// The findings of many processes, with each listed once. The arrays are stb's, and the traces have been read.
#pragma once

#include "trace/traces.h"

// Findings of one rule at one place, with the same message apart from its numbers.
struct finding_group {
    const struct traced_finding *example; // the first in the latest run that has any
    const struct trace *example_trace;
    struct trace **traces;
    uint64_t count;
};

// Errors come first, and notes last.
struct finding_group *group_findings(struct trace **traces);
void free_finding_groups(struct finding_group *groups);

// Groups, and findings that a trace could count but not hold.
struct finding_counts {
    size_t errors, warnings, notes;
};
enum { EVERY_RUN = 0 };
struct finding_counts count_findings(struct trace **traces, const struct finding_group *groups, unsigned run);
// "1 error, 0 warnings, 2 notes", to be used in place.
struct counts_text {
    char text[96];
};
struct counts_text counts_text(struct finding_counts counts);

// The caller frees what these return.
// "ranks 0-3", or the processes' names; with their runs, if there are several.
char *group_processes_text(const struct finding_group *group);
// If there are several runs, a line for each with its start and its counts. Otherwise nothing.
char *runs_text(struct trace **traces, const struct finding_group *groups);

// Whether two messages differ only in their numbers.
bool same_but_for_numbers(const char *a, const char *b);
