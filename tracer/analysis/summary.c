#include "analysis/summary.h"

#include "analysis/memory_level.h"

#include <stdlib.h>

// Commands come in the order of their enqueues, not of their starts, so this many busy spans are kept open.
enum { OPEN_SPANS = 1024 };

struct busy_span {
    uint64_t start, end;
};

struct kept_call {
    struct traced_call call;
    uint8_t bytes[2][256];
};

struct activity_table {
    struct activity **list;
    struct {
        char *key;
        ptrdiff_t value;
    } * by_name;
    const char *last_name; // saves hashing it
    ptrdiff_t last_index;
};

struct collector {
    struct process_summary *process;
    struct activity_table kernels, transfers;
    struct busy_span *spans; // in order, and not overlapping
    uint64_t first_start, last_end;
    struct kept_call last[LAST_CALLS];
    struct memory_level memory;
};

static struct activity *activity_named(struct activity_table *table, const char *name) {
    if (name != table->last_name) {
        if (shgeti(table->by_name, name) < 0) {
            shput(table->by_name, name, arrlen(*table->list));
            arrput(*table->list, ((struct activity){.name = name}));
        }
        table->last_name = name;
        table->last_index = shget(table->by_name, name);
    }
    return &(*table->list)[table->last_index];
}

static void close_spans(struct collector *collector, size_t count) {
    for (size_t i = 0; i < count; i++)
        collector->process->busy_ns += collector->spans[i].end - collector->spans[i].start;
    if (count)
        arrdeln(collector->spans, 0, count);
}

static void note_busy(struct collector *collector, struct busy_span span) {
    collector->first_start = smaller(collector->first_start, span.start);
    collector->last_end = larger(collector->last_end, span.end);
    ptrdiff_t after = arrlen(collector->spans), first;
    while (after && collector->spans[after - 1].start > span.end)
        after--;
    for (first = after; first && collector->spans[first - 1].end >= span.start; first--)
        span = (struct busy_span){smaller(span.start, collector->spans[first - 1].start),
                                  larger(span.end, collector->spans[first - 1].end)};
    if (after > first)
        arrdeln(collector->spans, first, after - first);
    arrins(collector->spans, first, span);
    if (arrlen(collector->spans) == 2L * OPEN_SPANS)
        close_spans(collector, OPEN_SPANS);
}

static struct described_call describe_call(const struct traced_call *call) {
    LOCAL_TEXT(text, 2048);
    add_traced_call(&text, call);
    add_traced_result(&text, call);
    return (struct described_call){format_string("%s", text.data), call->thread, call->site, call->start_ns};
}

static void keep_among_last(struct collector *collector, const struct traced_call *call) {
    struct kept_call *kept = &collector->last[collector->process->calls++ % LAST_CALLS];
    struct decoder *parts[] = {&kept->call.arguments, &kept->call.results};
    kept->call = *call;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t size = smaller(parts[i]->end - parts[i]->at, sizeof kept->bytes[i]);
        *parts[i] = decoder_over(memcpy(kept->bytes[i], parts[i]->at, size), size);
    }
}

// Tracing had stopped at some time after the call began, so the lack of an end says nothing about the program.
static bool end_may_be_missed(const struct trace *trace, const struct traced_call *call) {
    return trace->header.stopped || call->start_ns < trace->header.resumed_ns;
}

static void note_command(struct collector *collector, const struct traced_call *call) {
    struct process_summary *process = collector->process;
    process->commands++;
    if (call->outcome == OUTCOME_UNKNOWN && call->returned && !end_may_be_missed(process->trace, call) &&
        process->unfinished_count++ < MOST_UNFINISHED)
        arrput(process->unfinished, describe_call(call));
    if (!call->kernel && !call->bytes)
        return;
    struct activity *activity =
        activity_named(call->kernel ? &collector->kernels : &collector->transfers, call_title(call));
    activity->commands++;
    activity->bytes += call->bytes;
    if (call->outcome == COMMAND_TIMED) {
        activity->timed_bytes += call->bytes;
        durations_add(&activity->times, call->device_end_ns - call->device_start_ns);
        note_busy(collector, (struct busy_span){call->device_start_ns, call->device_end_ns});
    }
}

static void on_call(void *data, struct trace *trace, const struct traced_call *call) {
    struct collector *collector = data;
    struct process_summary *process = collector->process;
    bool never_returned = !call->returned && !end_may_be_missed(trace, call);
    uint64_t duration = call->returned   ? call->end_ns - call->start_ns
                        : never_returned ? trace_duration(trace) - call->start_ns
                                         : 0;
    keep_among_last(collector, call);
    if (never_returned)
        arrput(process->unreturned, describe_call(call));
    process->failed_calls += call->status != 0;
    process->blocked_ns += call->blocks ? duration : 0;
    if (call->function->kind == FUNCTION_BUILD) {
        process->builds++;
        process->build_ns += duration;
    }
    if (call_is_command(call))
        note_command(collector, call);
}

static void on_object(void *data, struct trace *trace, const struct traced_object *object) {
    (void)trace;
    struct collector *collector = data;
    memory_level_add(&collector->memory, object);
    collector->process->peak_memory = larger(collector->process->peak_memory, collector->memory.bytes);
}

static void on_object_end(void *data, struct trace *trace, enum object_kind kind, uint64_t serial) {
    (void)trace;
    struct collector *collector = data;
    memory_level_remove(&collector->memory, kind, serial);
}

// Calls that get no record when they begin leave their mark in the header.
static void note_untraced_calls(struct process_summary *process) {
    const struct trace *trace = process->trace;
    for (const struct thread_slot *slot = trace->header.threads; slot < trace->header.threads + TRACE_THREAD_SLOTS;
         slot++) {
        const struct traced_function *function = trace_function(trace, slot->function);
        for (ptrdiff_t i = 0; function && i < arrlen(process->unreturned); i++)
            if (process->unreturned[i].thread == slot->thread &&
                strncmp(process->unreturned[i].text, function->name, strlen(function->name)) == 0)
                function = NULL;
        if (function)
            arrput(process->unreturned,
                   ((struct described_call){.text = format_string("%s", function->name), .thread = slot->thread}));
    }
}

static void collect_process(struct collector *collector, struct process_summary *process) {
    collector->process = process;
    collector->first_start = UINT64_MAX;
    collector->last_end = collector->memory.bytes = 0;
    trace_read(process->trace, &(struct visitor){collector, on_call, NULL, on_object, on_object_end, false});
    close_spans(collector, arrlen(collector->spans));
    uint64_t period = collector->last_end - smaller(collector->first_start, collector->last_end);
    process->idle_ns = period - smaller(period, process->busy_ns);
    for (uint64_t i = process->calls - smaller(process->calls, LAST_CALLS); i < process->calls; i++)
        arrput(process->last, describe_call(&collector->last[i % LAST_CALLS].call));
    note_untraced_calls(process);
    hmfree(collector->memory.sizes);
}

static int compare_activities(const void *left, const void *right) {
    const struct activity *a = left, *b = right;
    return a->times.total != b->times.total ? compare_numbers(&b->times.total, &a->times.total)
                                            : strcmp(a->name, b->name);
}

static void finish_table(struct activity_table *table) {
    if (*table->list)
        qsort(*table->list, arrlen(*table->list), sizeof **table->list, compare_activities);
    shfree(table->by_name);
}

struct summary summarise(struct trace **traces) {
    struct summary summary = {0};
    struct collector collector = {.kernels.list = &summary.kernels, .transfers.list = &summary.transfers};
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        arrput(summary.processes, ((struct process_summary){.trace = traces[i]}));
        collect_process(&collector, &arrlast(summary.processes));
    }
    finish_table(&collector.kernels);
    finish_table(&collector.transfers);
    arrfree(collector.spans);
    summary.findings = group_findings(traces);
    summary.counts = count_findings(traces, summary.findings, EVERY_RUN);
    return summary;
}

static void free_calls(struct described_call *calls) {
    for (ptrdiff_t i = 0; i < arrlen(calls); i++)
        free(calls[i].text);
    arrfree(calls);
}

static void free_activities(struct activity *activities) {
    for (ptrdiff_t i = 0; i < arrlen(activities); i++)
        durations_free(&activities[i].times);
    arrfree(activities);
}

void summary_free(struct summary *summary) {
    for (ptrdiff_t i = 0; i < arrlen(summary->processes); i++) {
        free_calls(summary->processes[i].unreturned);
        free_calls(summary->processes[i].unfinished);
        free_calls(summary->processes[i].last);
    }
    arrfree(summary->processes);
    free_finding_groups(summary->findings);
    free_activities(summary->kernels);
    free_activities(summary->transfers);
}
