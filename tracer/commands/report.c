// clsan report
#include "analysis/summary.h"
#include "commands/commands.h"

#include <getopt.h>
#include <stdlib.h>

enum { MOST_ROWS = 40 };

static void print_verdict(struct trace **traces, const struct summary *summary) {
    for (int well = 0; well < 2; well++) {
        for (ptrdiff_t i = 0; i < arrlen(summary->processes); i++) {
            const struct trace *trace = summary->processes[i].trace;
            if (exited_with_zero(trace) != well)
                continue;
            char *verdict = verdict_text(trace);
            puts(verdict);
            free(verdict);
        }
    }
    const struct finding_counts *counts = &summary->counts;
    printf("%zu error%s, %zu warning%s", counts->errors, plural(counts->errors), counts->warnings,
           plural(counts->warnings));
    if (traces[0]->run.count > 1)
        printf(" in %u runs", traces[0]->run.count);
    char *runs = runs_text(traces, summary->findings);
    printf("\n%s", runs);
    free(runs);
}

static void print_findings(const struct summary *summary) {
    for (const struct finding_group *group = summary->findings; group < summary->findings + arrlen(summary->findings);
         group++) {
        printf("\n%s", group->example->text);
        if (group->count == 1 && arrlen(summary->processes) == 1)
            continue;
        char *processes = group_processes_text(group);
        printf("  Seen %lu time%s, in %s.\n", group->count, plural(group->count), processes);
        free(processes);
    }
}

static void print_calls(const struct process_summary *process, const char *heading,
                        const struct described_call *calls) {
    if (calls)
        printf("\n%s, in %s:\n", heading, process_name(process->trace).text);
    for (const struct described_call *call = calls; call < calls + arrlen(calls); call++) {
        if (call->site)
            printf("  %11.6f s  thread %u  %s  at %s\n", (double)call->start_ns / 1e9, call->thread, call->text,
                   trace_location(process->trace, call->site));
        else
            printf("  %13s  thread %u  %s\n", "", call->thread, call->text);
    }
}

static void print_unfinished_and_last_calls(const struct process_summary *process, bool is_alone) {
    print_calls(process, "Calls that never returned", process->unreturned);
    print_calls(process, "Commands in flight, never seen to finish", process->unfinished);
    if (process->unfinished_count > MOST_UNFINISHED)
        printf("  and %lu more\n", process->unfinished_count - MOST_UNFINISHED);
    if (is_alone || !exited_with_zero(process->trace))
        print_calls(process, "Last calls", process->last);
}

static int name_width(const struct activity *activities) {
    size_t width = strlen("Transfers");
    for (ptrdiff_t i = 0; i < arrlen(activities) && i < MOST_ROWS; i++)
        width = larger(width, strlen(activities[i].name));
    return (int)smaller(width, 60);
}

static void print_rows_left_out(const struct activity *activities) {
    if (arrlen(activities) > MOST_ROWS)
        printf("and %td more, each with less time\n", arrlen(activities) - MOST_ROWS);
}

static void print_kernels(struct activity *kernels) {
    int width = name_width(kernels);
    if (kernels)
        printf("\n%-*s %10s %10s %10s %10s\n", width, "Kernels", "count", "total", "median", "p99");
    for (struct activity *kernel = kernels; kernel < kernels + smaller(arrlen(kernels), MOST_ROWS); kernel++) {
        printf("%-*s %10lu", width, kernel->name, kernel->commands);
        if (kernel->times.count)
            printf(" %10s %10s %10s\n", duration_text(kernel->times.total).text,
                   duration_text(durations_percentile(&kernel->times, 50)).text,
                   duration_text(durations_percentile(&kernel->times, 99)).text);
        else
            printf(" %10s %10s %10s\n", "-", "-", "-");
    }
    print_rows_left_out(kernels);
}

static void print_transfers(const struct activity *transfers) {
    int width = name_width(transfers);
    if (transfers)
        printf("\n%-*s %10s %14s %10s %12s\n", width, "Transfers", "count", "bytes", "total", "bandwidth");
    for (const struct activity *transfer = transfers; transfer < transfers + smaller(arrlen(transfers), MOST_ROWS);
         transfer++) {
        printf("%-*s %10lu %14lu", width, transfer->name, transfer->commands, transfer->bytes);
        if (transfer->times.total)
            printf(" %10s %7.2f GB/s\n", duration_text(transfer->times.total).text,
                   (double)transfer->timed_bytes / (double)transfer->times.total);
        else
            printf(" %10s %12s\n", "-", "-");
    }
    print_rows_left_out(transfers);
}

static void print_totals(const struct process_summary *process) {
    printf("\nTotals for %s:\n", process_name(process->trace).text);
    printf("  traced calls        %lu, of which %lu commands and %lu failed\n", process->calls, process->commands,
           process->failed_calls);
    printf("  blocked in waits    %s\n", duration_text(process->blocked_ns).text);
    printf("  build time          %s in %lu build%s\n", duration_text(process->build_ns).text, process->builds,
           plural(process->builds));
    printf("  device busy         %s\n", duration_text(process->busy_ns).text);
    printf("  device idle         %s between its first command and its last\n", duration_text(process->idle_ns).text);
    printf("  peak buffer memory  %lu bytes (%s)\n", process->peak_memory, bytes_text(process->peak_memory).text);
    const uint64_t *counts = process->trace->header.counts;
    if (counts[COUNT_UNGUARDED_BUFFERS])
        printf("  unguarded buffers   %lu, for lack of memory or mappings\n", counts[COUNT_UNGUARDED_BUFFERS]);
    if (counts[COUNT_CHECKED_KERNELS] || counts[COUNT_UNCHECKED_KERNELS])
        printf("  exact checks        in %lu kernel%s, and not in %lu\n", counts[COUNT_CHECKED_KERNELS],
               plural(counts[COUNT_CHECKED_KERNELS]), counts[COUNT_UNCHECKED_KERNELS]);
    if (process->trace->header.full_kernels)
        printf("  full checks         in %lu of those\n", process->trace->header.full_kernels);
}

int report_command(int count, char **arguments) {
    static const struct option flags[] = {{"latest", no_argument, NULL, 'l'}, {0}};
    bool latest_only = false, had_trouble = false;
    for (int flag; (flag = getopt_long(count, arguments, ":", flags, NULL)) != -1; latest_only = true)
        if (flag != 'l')
            fail_on_flag(flag, arguments);
    struct trace **traces = open_traces(arguments + optind, count - optind, latest_only, &had_trouble);
    struct summary summary = summarise(traces);
    print_verdict(traces, &summary);
    print_findings(&summary);
    for (ptrdiff_t i = 0; i < arrlen(summary.processes); i++)
        print_unfinished_and_last_calls(&summary.processes[i], arrlen(traces) == 1);
    print_kernels(summary.kernels);
    print_transfers(summary.transfers);
    for (ptrdiff_t i = 0; i < arrlen(summary.processes); i++)
        print_totals(&summary.processes[i]);
    summary_free(&summary);
    close_traces(traces);
    return had_trouble ? STATUS_TROUBLE : EXIT_SUCCESS;
}
