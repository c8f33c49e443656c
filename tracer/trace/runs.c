// `clsan run` marks its traces. Without that mark, processes are of one run if they were alive at the same time.
// Marked or not, so are the different ranks of a job, each of which may have had a `clsan run` of its own.
#include "trace/runs.h"

#include <stdlib.h>

static uint64_t beginning(const struct trace *trace) {
    return trace->header.run_unix_ns ? trace->header.run_unix_ns : trace->header.start_unix_ns;
}

// 0 if it is marked, since then the mark alone decides.
static uint64_t unmarked_end(const struct trace *trace) {
    if (trace->header.run_unix_ns)
        return 0;
    return is_still_running(trace) ? UINT64_MAX : saturating_add(trace->header.start_unix_ns, trace->header.end_ns);
}

static bool have_same_mark(const struct trace *a, const struct trace *b) {
    return a->header.run_unix_ns && a->header.run_unix_ns == b->header.run_unix_ns;
}

static bool began_before(const struct trace *trace, uint64_t end) {
    return !trace->header.run_unix_ns && trace->header.start_unix_ns < end;
}

static int compare_beginnings(const void *left, const void *right) {
    uint64_t a = beginning(*(struct trace *const *)left), b = beginning(*(struct trace *const *)right);
    return compare_numbers(&a, &b);
}

static uint64_t pause_before(struct trace **traces, size_t index) {
    return beginning(traces[index]) - beginning(traces[index - 1]);
}

// A rank that comes again shows that a new job has begun since, and the longest pause shows where.
static size_t start_of_job(struct trace **traces, size_t first, size_t last) {
    const struct trace *trace = traces[last];
    size_t start = last;
    for (size_t at = last; trace->header.rank >= 0 && at > first; at--) {
        const struct trace *earlier = traces[at - 1];
        if (pause_before(traces, at) > pause_before(traces, start))
            start = at;
        if (earlier->header.rank == trace->header.rank && !have_same_mark(earlier, trace) &&
            !began_before(trace, unmarked_end(earlier)))
            return start;
    }
    return first;
}

void assign_runs(struct trace **traces) {
    size_t count = arrlen(traces), first = 0;
    qsort(traces, count, sizeof(void *), compare_beginnings);
    bool *starts_run = allocate(count);
    uint64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        const struct trace *trace = traces[i], *previous = i ? traces[i - 1] : NULL;
        bool continues = previous && (have_same_mark(previous, trace) || began_before(trace, end) ||
                                      (previous->header.rank >= 0 && trace->header.rank >= 0));
        first = continues ? start_of_job(traces, first, i) : i;
        starts_run[first] = true;
        end = larger(continues ? end : 0, unmarked_end(trace));
    }
    struct traced_run run = {0};
    for (size_t i = 0; i < count; i++)
        run.count += starts_run[i];
    for (size_t i = 0; i < count; i++) {
        if (starts_run[i])
            run = (struct traced_run){run.number + 1, run.count, beginning(traces[i])};
        traces[i]->run = run;
    }
    free(starts_run);
}

struct run_label run_label(const struct trace *trace) {
    struct run_label label = {""};
    if (trace->run.count > 1)
        snprintf(label.text, sizeof label.text, " (run %u of %u)", trace->run.number, trace->run.count);
    return label;
}
