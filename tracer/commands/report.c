// clsan report
#include "analysis/sheets.h"
#include "commands/commands.h"
#include "commands/selection.h"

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
    printf("%s", counts_text(summary->counts).text);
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

static void print_sheet(const struct sheet *sheet) {
    enum { WIDEST = 60, MOST_COLUMNS = 8 };
    int widths[MOST_COLUMNS] = {0};
    size_t count = arrlen(sheet->cells);
    for (size_t i = 0; i < count; i++)
        widths[i % sheet->columns] =
            (int)larger((size_t)widths[i % sheet->columns], smaller(strlen(sheet->cells[i].text), WIDEST));
    for (size_t i = 0; i < count; i++) {
        size_t column = i % sheet->columns;
        bool is_last = column + 1 == sheet->columns;
        int width = sheet->cells[sheet->columns + column].is_number ? widths[column] : is_last ? 0 : -widths[column];
        printf("%s%*s", column ? "  " : "\n", width, sheet->cells[i].text);
    }
    putchar('\n');
    if (sheet->rows_left_out)
        printf("and %zu more, each with less time\n", sheet->rows_left_out);
}

static void print_totals(const struct process_summary *process) {
    printf("\nTotals for %s:\n", process_name(process->trace).text);
    printf("  traced calls        %lu, of which %lu commands and %lu failed\n", process->calls, process->commands,
           process->failed_calls);
    printf("  blocked in waits    %s\n", duration_text(process->time.wait_ns).text);
    printf("  build time          %s in %lu build%s\n", duration_text(process->time.build_ns).text,
           process->time.builds, plural(process->time.builds));
    printf("  device busy         %s\n", duration_text(process->time.busy_ns).text);
    printf("  device idle         %s between its first command and its last\n",
           duration_text(process->time.delay_ns + process->time.idle_ns).text);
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
    static const struct option flags[] = {SELECTION_OPTIONS, {0}};
    struct selection selection = {.filter = NO_FILTER};
    for (int flag; (flag = getopt_long(count, arguments, ":", flags, NULL)) != -1;)
        take_selection_flag(&selection, flag, arguments);
    struct trace **traces = open_selection(&selection, count, arguments);
    struct summary summary = summarise(traces);
    print_verdict(traces, &summary);
    print_findings(&summary);
    for (ptrdiff_t i = 0; i < arrlen(summary.processes); i++)
        print_unfinished_and_last_calls(&summary.processes[i], arrlen(traces) == 1);
    struct sheet *sheets = time_sheets(&summary, MOST_ROWS);
    for (ptrdiff_t i = 0; i < arrlen(sheets); i++)
        print_sheet(&sheets[i]);
    sheets_free(sheets);
    for (ptrdiff_t i = 0; i < arrlen(summary.processes); i++)
        print_totals(&summary.processes[i]);
    summary_free(&summary);
    close_traces(traces);
    return selection.had_trouble ? STATUS_TROUBLE : EXIT_SUCCESS;
}
