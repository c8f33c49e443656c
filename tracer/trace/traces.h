// The traces that a command line names, and what their headers say.
#pragma once

#include "trace/runs.h"

// Each path is a trace or a folder, which is searched to any depth. The result is an stb array in order of run, rank
// and start. Unreadable files are complained of and set `*had_trouble`; if there is no trace at all, this fails.
struct trace **open_traces(char **paths, int count, bool latest_only, bool *had_trouble);
// Complains of any damage that reading has found.
void close_traces(struct trace **traces);

// "app[4711]", with rank and host under a launcher, and its run if there are several. To be used in place.
struct process_name {
    char text[1024];
};
struct process_name process_name(const struct trace *trace);

// How long after the earliest of the traces this one began.
uint64_t start_offset(struct trace **traces, const struct trace *trace);

static inline uint64_t trace_duration(const struct trace *trace) {
    return larger(trace->header.end_ns, trace->last_ns);
}

static inline bool exited_with_zero(const struct trace *trace) {
    return trace->header.ending == ENDING_EXIT && !trace->header.ending_code;
}

// "exited with status 0", and so on. The caller frees it.
char *ending_text(const struct trace *trace);
// What is missing from a trace that has been read, or NULL. The caller frees it.
char *gaps_text(const struct trace *trace);
// One line with its name, its ending and its gaps. The caller frees it.
char *verdict_text(const struct trace *trace);
