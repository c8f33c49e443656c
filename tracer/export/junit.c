// A test suite for each process. Its ending is one test, and each finding is another, which fails if it is an error.
#include "export/exporters.h"

#include <stdlib.h>

static void write_attribute(const char *name, const char *value, FILE *out) {
    fprintf(out, " %s=\"", name);
    write_markup(value, out);
    fputc('"', out);
}

// `type` is NULL for a test that passes.
static void write_case(const struct trace *trace, const char *name, const char *type, const char *message,
                       const char *text, FILE *out) {
    fputs("    <testcase", out);
    write_attribute("classname", trace->program, out);
    write_attribute("name", name, out);
    fputs(type ? "><failure" : "><system-out", out);
    if (type) {
        write_attribute("type", type, out);
        write_attribute("message", message, out);
    }
    fputc('>', out);
    write_markup(text, out);
    fputs(type ? "</failure></testcase>\n" : "</system-out></testcase>\n", out);
}

static void write_suite(const struct trace *trace, FILE *out) {
    const struct traced_finding *end = trace->findings + arrlen(trace->findings);
    size_t failures = !exited_with_zero(trace);
    for (const struct traced_finding *finding = trace->findings; finding < end; finding++)
        failures += finding->severity == SEVERITY_ERROR;
    fputs("  <testsuite", out);
    write_attribute("name", process_name(trace).text, out);
    write_attribute("hostname", trace->host, out);
    fprintf(out, " tests=\"%td\" failures=\"%zu\" errors=\"0\" time=\"%.3f\">\n", 1 + arrlen(trace->findings), failures,
            (double)trace_duration(trace) / 1e9);
    char *verdict = verdict_text(trace);
    write_case(trace, "exits with status 0", exited_with_zero(trace) ? NULL : "ending", verdict, verdict, out);
    free(verdict);
    for (const struct traced_finding *finding = trace->findings; finding < end; finding++) {
        char *name = format_string("%s[%s] at %s", severity_name(finding->severity), finding->rule, finding->location);
        write_case(trace, name, finding->severity == SEVERITY_ERROR ? finding->rule : NULL, finding->message,
                   finding->text, out);
        free(name);
    }
    fputs("  </testsuite>\n", out);
}

void export_junit(struct trace **traces, FILE *out) {
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"clsan\">\n", out);
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        trace_read(traces[i], &(struct visitor){0});
        write_suite(traces[i], out);
    }
    fputs("</testsuites>\n", out);
}
