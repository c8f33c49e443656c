#include "analysis/summary.h"

#include "analysis/memory_level.h"

#include <stdlib.h>

struct kept_call {
    struct traced_call call;
    uint8_t bytes[2][256];
};

struct collector {
    struct process_summary *process;
    struct accountant *accountant;
    struct kept_call last[LAST_CALLS];
    struct memory_level memory;
};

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
    accountant_take(collector->accountant, call, duration);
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

static void collect_process(struct process_summary *process, struct time_tables *tables) {
    struct collector collector = {.process = process, .accountant = accountant_new(tables, process->trace)};
    trace_read(process->trace, &(struct visitor){&collector, on_call, NULL, on_object, on_object_end, false});
    process->time = accountant_finish(collector.accountant);
    for (uint64_t i = process->calls - smaller(process->calls, LAST_CALLS); i < process->calls; i++)
        arrput(process->last, describe_call(&collector.last[i % LAST_CALLS].call));
    note_untraced_calls(process);
    hmfree(collector.memory.sizes);
}

struct summary summarise(struct trace **traces) {
    struct summary summary = {0};
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        arrput(summary.processes, ((struct process_summary){.trace = traces[i]}));
        collect_process(&arrlast(summary.processes), &summary.tables);
    }
    time_tables_sort(&summary.tables);
    summary.findings = group_findings(traces);
    summary.counts = count_findings(traces, summary.findings, EVERY_RUN);
    return summary;
}

static void free_calls(struct described_call *calls) {
    for (ptrdiff_t i = 0; i < arrlen(calls); i++)
        free(calls[i].text);
    arrfree(calls);
}

void summary_free(struct summary *summary) {
    for (ptrdiff_t i = 0; i < arrlen(summary->processes); i++) {
        free_calls(summary->processes[i].unreturned);
        free_calls(summary->processes[i].unfinished);
        free_calls(summary->processes[i].last);
    }
    arrfree(summary->processes);
    free_finding_groups(summary->findings);
    time_tables_free(&summary->tables);
}
