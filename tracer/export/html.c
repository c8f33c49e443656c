// One page that needs nothing else. The tables are plain HTML; page.js draws the timeline.
#include "analysis/sheets.h"
#include "export/exporters.h"

#include <stdlib.h>

EMBEDDED_TEXT(page_style, "tracer/export/page.css");
EMBEDDED_TEXT(page_script, "tracer/export/page.js");

// With the timeline's own limits, these keep the page under 10 MB.
enum { MOST_ROWS = 200, MOST_PROCESSES = 200, LONGEST_ELEMENT = 8 * KIB, MOST_TEXT = 256 * KIB };

static void write_element(const char *opening, const char *text, const char *closing, FILE *out) {
    char *part = printable_lines(text, smaller(strlen(text), LONGEST_ELEMENT));
    fprintf(out, "%s", opening);
    write_markup(part, out);
    fprintf(out, "%s%s", strlen(text) > LONGEST_ELEMENT ? "..." : "", closing);
    free(part);
}

static void write_left_out(size_t count, size_t shown, const char *what, FILE *out) {
    if (count > shown)
        fprintf(out, "<p>%zu more %s are left out.</p>\n", count - shown, what);
}

static void write_verdict(struct trace **traces, const struct summary *summary, FILE *out) {
    fprintf(out, "<h1>clsan: %s</h1>\n", counts_text(summary->counts).text);
    char *runs = runs_text(traces, summary->findings);
    if (*runs)
        write_element("<pre>", runs, "</pre>\n", out);
    free(runs);
    for (ptrdiff_t i = 0, shown[2] = {0}; i < arrlen(summary->processes); i++) {
        if (shown[exited_with_zero(summary->processes[i].trace)]++ >= MOST_PROCESSES / 2)
            continue;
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
    ptrdiff_t i = 0;
    for (size_t size = 0; i < arrlen(groups) && size < MOST_TEXT; i++) {
        const struct traced_finding *finding = groups[i].example;
        size += smaller(strlen(finding->text), LONGEST_ELEMENT) + strlen(finding->message) + strlen(finding->rule) +
                KIB / 4;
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
    write_left_out(arrlen(groups), i, "findings, which <code>clsan report</code> shows,", out);
}

static void write_calls(const struct process_summary *process, const char *heading, const struct described_call *calls,
                        size_t *size, FILE *out) {
    if (!calls || *size > MOST_TEXT / 4)
        return;
    fprintf(out, "<h2>%s, in ", heading);
    write_element("", process_name(process->trace).text, "</h2><pre>", out);
    for (ptrdiff_t i = 0; i < arrlen(calls) && *size <= MOST_TEXT / 4; *size += strlen(calls[i++].text) + KIB / 4) {
        write_element("", calls[i].text, calls[i].site ? " at " : "", out);
        write_element("", calls[i].site ? trace_location(process->trace, calls[i].site) : "", "\n", out);
    }
    fputs("</pre>\n", out);
}

static void write_sheet(const struct sheet *sheet, FILE *out) {
    fputs("<table><thead>", out);
    for (size_t i = 0; i < (size_t)arrlen(sheet->cells); i++) {
        const struct cell *cell = &sheet->cells[i];
        bool is_number = sheet->cells[sheet->columns + i % sheet->columns].is_number;
        fputs(i == sheet->columns ? "</thead><tbody>\n<tr>" : i % sheet->columns ? "" : "\n<tr>", out);
        if (i < sheet->columns) {
            write_element(is_number ? "<th data-value><button>" : "<th><button>", cell->text, "</button>", out);
            continue;
        }
        fprintf(out, is_number ? "<td data-value=\"%lu\">" : "<td>", cell->value);
        write_markup(cell->text, out);
    }
    fputs("</tbody></table>\n", out);
    write_left_out(sheet->rows_left_out, 0, "rows", out);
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
    for (size_t i = 0, size = 0; i < (size_t)arrlen(summary.processes); i++) {
        write_calls(&summary.processes[i], "Calls that never returned", summary.processes[i].unreturned, &size, out);
        write_calls(&summary.processes[i], "Commands never seen to finish", summary.processes[i].unfinished, &size,
                    out);
    }
    fputs("<h2>Timeline</h2><p class=\"controls\"><button id=\"in\">Zoom in</button> <button id=\"out\">Zoom "
          "out</button> <button id=\"all\">Show all</button> "
          "<span id=\"status\">Scroll to zoom, drag to move, point for details.</span></p><canvas "
          "id=\"timeline\"></canvas>\n",
          out);
    write_contents(traces, out);
    struct sheet *sheets = time_sheets(&summary, MOST_ROWS);
    add_process_sheet(&sheets, &summary, MOST_PROCESSES);
    for (ptrdiff_t i = 0; i < arrlen(sheets); i++)
        write_sheet(&sheets[i], out);
    sheets_free(sheets);
    write_timeline_data(traces, out);
    fprintf(out, "<script>\n%s</script></body></html>\n", page_script);
    summary_free(&summary);
}
