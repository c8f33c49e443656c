#include "trace/traces.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>

static int compare_traces(const void *left, const void *right) {
    const struct trace *a = *(struct trace *const *)left, *b = *(struct trace *const *)right;
    if (a->run.number != b->run.number)
        return a->run.number < b->run.number ? -1 : 1;
    if (a->header.rank != b->header.rank)
        return a->header.rank < b->header.rank ? -1 : 1;
    return compare_numbers(&a->header.start_unix_ns, &b->header.start_unix_ns);
}

static void keep_latest_run(struct trace **traces) {
    unsigned earlier_runs = traces[0]->run.count - 1;
    if (!earlier_runs)
        return;
    complain("--latest leaves out %u earlier run%s", earlier_runs, plural(earlier_runs));
    size_t closed = 0;
    while (!is_of_latest_run(traces[closed]))
        trace_close(traces[closed++]);
    arrdeln(traces, 0, closed);
    for (ptrdiff_t i = 0; i < arrlen(traces); i++)
        traces[i]->run.number = traces[i]->run.count = 1;
}

static bool has_trace_suffix(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, TRACE_SUFFIX) == 0;
}

static bool is_listed(struct trace **traces, const struct trace *trace) {
    for (ptrdiff_t i = 0; i < arrlen(traces); i++)
        if (traces[i]->header.start_unix_ns == trace->header.start_unix_ns &&
            traces[i]->header.pid == trace->header.pid)
            return true;
    return false;
}

struct trace **open_traces(char **paths, int count, bool latest_only, bool *had_trouble) {
    if (count < 1)
        give_up("name a trace or a folder of traces");
    struct trace **traces = NULL;
    FTS *walk = fts_open(paths, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        give_up("%s: %s", paths[0], strerror(errno));
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_errno) {
            complain("%s: %s", entry->fts_path, strerror(entry->fts_errno));
            *had_trouble = true;
        } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
                   (entry->fts_level == FTS_ROOTLEVEL || has_trace_suffix(entry->fts_name))) {
            struct trace *trace = trace_open(entry->fts_path);
            *had_trouble |= !trace;
            if (trace && is_listed(traces, trace))
                trace_close(trace);
            else if (trace)
                arrput(traces, trace);
        }
    }
    fts_close(walk);
    if (!traces && *had_trouble)
        exit(STATUS_TROUBLE);
    if (!traces)
        give_up("there is no *" TRACE_SUFFIX " file in %s", paths[0]);
    assign_runs(traces);
    if (latest_only)
        keep_latest_run(traces);
    qsort(traces, arrlen(traces), sizeof(void *), compare_traces);
    return traces;
}

void close_traces(struct trace **traces) {
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        char *gaps = gaps_text(traces[i]);
        if (gaps)
            complain("%s: %s", traces[i]->path, gaps);
        free(gaps);
        trace_close(traces[i]);
    }
    arrfree(traces);
}

struct process_name process_name(const struct trace *trace) {
    struct process_name name;
    struct text text = text_over(name.text, sizeof name.text);
    text_add(&text, "%s[%d]", trace->program, trace->header.pid);
    if (trace->header.rank >= 0)
        text_add(&text, " (rank %d on %s)", trace->header.rank, trace->host);
    text_add(&text, "%s", run_label(trace).text);
    return name;
}

// Hosts share only the wall clock.
uint64_t start_offset(struct trace **traces, const struct trace *trace) {
    uint64_t earliest = trace->header.start_unix_ns;
    for (ptrdiff_t i = 0; i < arrlen(traces); i++)
        earliest = smaller(earliest, traces[i]->header.start_unix_ns);
    return trace->header.start_unix_ns - earliest;
}

char *verdict_text(const struct trace *trace) {
    char *ending = ending_text(trace), *gaps = gaps_text(trace);
    char *verdict = format_string("%s %s after %s%s%s", process_name(trace).text, ending,
                                  duration_text(trace_duration(trace)).text, gaps ? "; " : "", gaps ? gaps : "");
    free(ending);
    free(gaps);
    return verdict;
}

char *ending_text(const struct trace *trace) {
    int code = trace->header.ending_code;
    if (is_still_running(trace))
        return format_string("is still running");
    if (trace->header.ending == ENDING_EXIT)
        return format_string("exited with status %d", code);
    if (trace->header.ending != ENDING_SIGNAL)
        return format_string("was killed, or ended unseen (SIGKILL, the out-of-memory killer, or exec)");
    return format_string("was killed by SIG%s (%s)", sigabbrev_np(code) ? sigabbrev_np(code) : "?", strsignal(code));
}

char *gaps_text(const struct trace *trace) {
    LOCAL_TEXT(text, 512);
    if (trace->is_cut_short)
        text_add(&text, "the file is truncated, and the end of the run is missing");
    else if (trace->damaged_bytes)
        text_add(&text, "%lu bytes are damaged and were skipped", trace->damaged_bytes);
    const struct trace_header *header = &trace->header;
    uint64_t dropped = header->dropped_calls + trace->undefined_calls;
    if (header->dropped_calls) {
        text_separate(&text, "; ");
        if (header->limit_cause)
            text_add(&text, "the %lu oldest calls were dropped to stay within %s (%s)", dropped,
                     bytes_text(header->limit).text, limit_cause_text((int)header->limit_cause));
        else
            text_add(&text, "trace_limit dropped the %lu oldest calls", dropped);
    }
    if (header->stopped) {
        text_separate(&text, "; ");
        text_add(&text, "tracing stopped early: %s",
                 header->stopped == TRACE_TRUNCATED ? "the file was cut short" : strerror((int)header->stopped));
    }
    if (header->missed_calls || header->missed_errors || header->missed_warnings) {
        text_separate(&text, "; ");
        text_add(&text, "%lu call%s, %lu error%s and %lu warning%s could not be recorded", header->missed_calls,
                 plural(header->missed_calls), header->missed_errors, plural(header->missed_errors),
                 header->missed_warnings, plural(header->missed_warnings));
    }
    return text.length ? format_string("%s", text.data) : NULL;
}
