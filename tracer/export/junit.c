// A test suite for each process. Its ending is one test, and each finding is another, which fails if it is an error.
#include "export/exporters.h"

#include <stdlib.h>
#include <time.h>

struct writer {
    FILE *out;
    struct {
        char *key;
        unsigned value;
    } * name_uses; // an stb hash map
};

struct test_case {
    const char *name;
    const char *failure; // its type, or NULL if it passes
    const char *message, *text;
};

static void write_attribute(const char *name, const char *value, FILE *out) {
    fprintf(out, " %s=\"", name);
    write_markup(value, out);
    fputc('"', out);
}

// CI servers keep one result for each name, so a pass could hide a failure of the same name.
static void write_unique_name(struct writer *writer, const char *stem, const char *run) {
    char *name = format_string("%s%s", stem, run), *unique = format_string("%s", name);
    for (unsigned uses; shgeti(writer->name_uses, unique) >= 0;) {
        uses = shget(writer->name_uses, name) + 1;
        shput(writer->name_uses, name, uses);
        free(unique);
        unique = format_string("%s #%u", name, uses);
    }
    shput(writer->name_uses, unique, 1);
    write_attribute("name", unique, writer->out);
    free(unique);
    free(name);
}

static void write_case(struct writer *writer, const struct trace *trace, struct test_case test) {
    FILE *out = writer->out;
    fputs("    <testcase", out);
    write_attribute("classname", trace->program, out);
    write_unique_name(writer, test.name, run_label(trace).text);
    fputs(test.failure ? "><failure" : "><system-out", out);
    if (test.failure) {
        write_attribute("type", test.failure, out);
        write_attribute("message", test.message, out);
    }
    fputc('>', out);
    write_markup(test.text, out);
    fputs(test.failure ? "</failure></testcase>\n" : "</system-out></testcase>\n", out);
}

static void open_suite(struct writer *writer, const struct trace *trace) {
    bool missed_errors = trace->header.missed_errors;
    size_t failures = !exited_with_zero(trace) + missed_errors;
    for (ptrdiff_t i = 0; i < arrlen(trace->findings); i++)
        failures += trace->findings[i].severity == SEVERITY_ERROR;
    char start[64];
    strftime(start, sizeof start, "%FT%T", gmtime(&(time_t){(time_t)(trace->header.start_unix_ns / 1000000000)}));
    fputs("  <testsuite", writer->out);
    write_unique_name(writer, process_name(trace).text, "");
    write_attribute("hostname", trace->host, writer->out);
    fprintf(writer->out, " timestamp=\"%s\" tests=\"%td\" failures=\"%zu\" errors=\"0\" time=\"%.3f\">\n", start,
            1 + missed_errors + arrlen(trace->findings), failures, (double)trace_duration(trace) / 1e9);
}

static void write_suite(struct writer *writer, const struct trace *trace) {
    open_suite(writer, trace);
    char *verdict = verdict_text(trace);
    write_case(writer, trace,
               (struct test_case){"exits with status 0", exited_with_zero(trace) ? NULL : "ending", verdict, verdict});
    if (trace->header.missed_errors)
        write_case(writer, trace,
                   (struct test_case){"errors that the trace could not hold", "unrecorded", verdict, verdict});
    free(verdict);
    for (ptrdiff_t i = 0; i < arrlen(trace->findings); i++) {
        const struct traced_finding *finding = &trace->findings[i];
        char *name = format_string("%s[%s] at %s", severity_name(finding->severity), finding->rule, finding->location);
        write_case(writer, trace,
                   (struct test_case){name, finding->severity == SEVERITY_ERROR ? finding->rule : NULL,
                                      finding->message, finding->text});
        free(name);
    }
    fputs("  </testsuite>\n", writer->out);
}

void export_junit(struct trace **traces, FILE *out) {
    struct writer writer = {.out = out};
    sh_new_strdup(writer.name_uses);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"clsan\">\n", out);
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        trace_read(traces[i], &(struct visitor){0});
        write_suite(&writer, traces[i]);
    }
    fputs("</testsuites>\n", out);
    shfree(writer.name_uses);
}
