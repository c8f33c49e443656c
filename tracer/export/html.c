// One page that needs nothing else. The tables are plain HTML; page.js draws the timeline.
#include "analysis/summary.h"
#include "export/exporters.h"

#include <math.h>
#include <stdlib.h>

extern const char page_style[], page_script[];
__asm__(".section .rodata\npage_style: .incbin \"tracer/export/page.css\"\n.byte 0\n"
        "page_script: .incbin \"tracer/export/page.js\"\n.byte 0\n.text");

static void write_element(const char *opening, const char *text, const char *closing, FILE *out) {
    fputs(opening, out);
    write_markup(text, out);
    fputs(closing, out);
}

static void write_verdict(struct trace **traces, const struct summary *summary, FILE *out) {
    fprintf(out, "<h1>clsan: %zu error%s, %zu warning%s</h1>\n", summary->counts.errors, plural(summary->counts.errors),
            summary->counts.warnings, plural(summary->counts.warnings));
    char *runs = runs_text(traces, summary->findings);
    if (*runs)
        write_element("<pre>", runs, "</pre>\n", out);
    free(runs);
    for (ptrdiff_t i = 0; i < arrlen(summary->processes); i++) {
        char *verdict = verdict_text(summary->processes[i].trace);
        write_element(exited_with_zero(summary->processes[i].trace) ? "<p class=\"verdict\">"
                                                                    : "<p class=\"verdict error\">",
                      verdict, "</p>\n", out);
        free(verdict);
    }
}

static void write_findings(const struct finding_group *groups, FILE *out) {
    enum { OPEN_AT_FIRST = 3 };
    fputs(groups ? "<h2>Findings</h2>\n" : "", out);
    for (ptrdiff_t i = 0; i < arrlen(groups); i++) {
        const struct traced_finding *finding = groups[i].example;
        char *processes = group_processes_text(&groups[i]);
        fprintf(out, "<details class=\"%s\"%s><summary>", severity_name(finding->severity),
                i < OPEN_AT_FIRST ? " open" : "");
        write_element("<b>", finding->rule, "</b> ", out);
        write_markup(finding->message, out);
        fprintf(out, " <small>%lu time%s, in ", groups[i].count, plural(groups[i].count));
        write_element("", processes, "</small></summary>", out);
        write_element("<pre>", finding->text + strcspn(finding->text, "\n"), "</pre></details>\n", out);
        free(processes);
    }
}

static void write_calls(const struct process_summary *process, const char *heading, const struct described_call *calls,
                        FILE *out) {
    if (!calls)
        return;
    fprintf(out, "<h2>%s, in ", heading);
    write_element("", process_name(process->trace).text, "</h2><pre>", out);
    for (ptrdiff_t i = 0; i < arrlen(calls); i++) {
        write_element("", calls[i].text, calls[i].site ? " at " : "", out);
        write_element("", calls[i].site ? trace_location(process->trace, calls[i].site) : "", "\n", out);
    }
    fputs("</pre>\n", out);
}

// The headings are separated by |.
static void open_table(const char *title, const char *headings, FILE *out) {
    fprintf(out, "<h2>%s</h2><table><thead><tr>", title);
    for (size_t length; *headings; headings += length + !!headings[length])
        fprintf(out, "<th><button>%.*s</button></th>", (int)(length = strcspn(headings, "|")), headings);
    fputs("</tr></thead><tbody>\n", out);
}

static void write_cell(uint64_t value, struct quantity (*shown_as)(uint64_t), FILE *out) {
    fprintf(out, "<td data-value=\"%lu\">", value);
    if (shown_as)
        fprintf(out, "%s</td>", shown_as(value).text);
    else
        fprintf(out, "%lu</td>", value);
}

static void write_activities(struct activity *activities, bool are_kernels, FILE *out) {
    if (!activities)
        return;
    open_table(are_kernels ? "Kernels" : "Transfers",
               are_kernels ? "kernel|count|total|median|p99" : "function|count|total|bytes|per second", out);
    for (struct activity *activity = activities; activity < activities + arrlen(activities); activity++) {
        double seconds = (double)activity->times.total / 1e9;
        write_element("<tr><td>", activity->name, "</td>", out);
        write_cell(activity->commands, NULL, out);
        write_cell(activity->times.total, duration_text, out);
        if (are_kernels) {
            write_cell(durations_percentile(&activity->times, 50), duration_text, out);
            write_cell(durations_percentile(&activity->times, 99), duration_text, out);
        } else {
            write_cell(activity->bytes, bytes_text, out);
            write_cell(seconds > 0 ? (uint64_t)fmin((double)activity->timed_bytes / seconds, 1e18) : 0, bytes_text,
                       out);
        }
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table>\n", out);
}

static void write_totals(const struct process_summary *processes, FILE *out) {
    open_table("Processes", "process|commands|blocked in waits|building|device busy|device idle|peak buffer memory",
               out);
    for (const struct process_summary *process = processes; process < processes + arrlen(processes); process++) {
        const uint64_t times[] = {process->blocked_ns, process->build_ns, process->busy_ns, process->idle_ns};
        write_element("<tr><td>", process_name(process->trace).text, "</td>", out);
        write_cell(process->commands, NULL, out);
        for (size_t i = 0; i < COUNT_OF(times); i++)
            write_cell(times[i], duration_text, out);
        write_cell(process->peak_memory, bytes_text, out);
        fputs("</tr>\n", out);
    }
    fputs("</tbody></table>\n", out);
}

void export_html(struct trace **traces, FILE *out) {
    struct summary summary = summarise(traces);
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
          "content=\"width=device-width\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
          "script-src 'unsafe-inline'\">\n",
          out);
    write_element("<title>clsan: ", traces[0]->program, "</title>\n", out);
    fprintf(out, "<style>\n%s</style></head><body>\n", page_style);
    write_verdict(traces, &summary, out);
    write_findings(summary.findings, out);
    for (ptrdiff_t i = 0; i < arrlen(summary.processes); i++) {
        write_calls(&summary.processes[i], "Calls that never returned", summary.processes[i].unreturned, out);
        write_calls(&summary.processes[i], "Commands never seen to finish", summary.processes[i].unfinished, out);
    }
    fputs("<h2>Timeline</h2><p class=\"controls\"><button id=\"in\">Zoom in</button> <button id=\"out\">Zoom "
          "out</button> <button id=\"all\">Show all</button> "
          "<span id=\"status\">Scroll to zoom, drag to move, point for details.</span></p><canvas "
          "id=\"timeline\"></canvas>\n",
          out);
    write_activities(summary.kernels, true, out);
    write_activities(summary.transfers, false, out);
    write_totals(summary.processes, out);
    write_timeline_data(traces, out);
    fprintf(out, "<script>\n%s</script></body></html>\n", page_script);
    summary_free(&summary);
}
