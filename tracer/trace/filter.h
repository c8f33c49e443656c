// Which of a trace's calls and findings a reader wants.
#pragma once

#include "trace/trace.h"

struct filter {
    const char *function, *kernel; // patterns
    const char *object_name;
    struct value object;
    uint64_t thread, since_ns, until_ns, last;
    bool failed;
};

#define NO_FILTER ((struct filter){.until_ns = UINT64_MAX, .last = UINT64_MAX})

// From now on, the trace's readings show only what passes. It must outlast them.
void trace_set_filter(struct trace *trace, const struct filter *filter);

// These leave `last` to the reader.
bool filter_passes_call(const struct filter *filter, struct trace *trace, const struct traced_call *call);
bool filter_passes_finding(const struct filter *filter, const struct traced_finding *finding);
