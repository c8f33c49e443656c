// Tells apart the runs whose traces lie in one folder.
#pragma once

#include "trace/trace.h"

// Fills in each trace's `run`, and sorts the stb array by it.
void assign_runs(struct trace **traces);

// " (run 1 of 2)", or nothing if there is only one. To be used in place.
struct run_label {
    char text[48];
};
struct run_label run_label(const struct trace *trace);

static inline bool is_of_latest_run(const struct trace *trace) {
    return trace->run.number == trace->run.count;
}
