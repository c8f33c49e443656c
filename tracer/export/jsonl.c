// One JSON object a line: a process, then its calls and findings.
#include "export/exporters.h"

#include "analysis/inspections.h"
#include "api/names.h"

#include <stdlib.h>

static json_int_t host_time(const struct trace *trace, uint64_t ns) {
    return (json_int_t)smaller(saturating_add(trace->header.start_ns, ns), INT64_MAX);
}

static json_t *new_line(const char *type, const struct trace *trace) {
    json_t *line =
        json_pack("{ss si sI}", "type", type, "pid", trace->header.pid, "run", (json_int_t)trace->run.number);
    if (trace->header.rank >= 0)
        json_object_update_new(line, json_pack("{si ss}", "rank", trace->header.rank, "host", trace->host));
    return line;
}

static void write_line(json_t *line, json_t *rest, FILE *out) {
    json_object_update_new(line, rest);
    write_json(line, out);
    fputc('\n', out);
}

static json_t *device_times(const struct trace *trace, const struct traced_call *call) {
    if (call->outcome != COMMAND_TIMED)
        return json_null();
    return json_pack("{sI sI sI sI}", "queued_ns", host_time(trace, call->queued_ns), "submit_ns",
                     host_time(trace, call->submit_ns), "start_ns", host_time(trace, call->device_start_ns), "end_ns",
                     host_time(trace, call->device_end_ns));
}

static json_t *figures_of(const struct argument_contents *contents, int side) {
    const struct figures *figures = &contents->figures[side];
    bool has_range = contents->scalar != SCALAR_NONE && figures->least <= figures->most;
    char hash[32];
    snprintf(hash, sizeof hash, "%08lx", figures->hash);
    if (!(contents->flags & CONTENTS_HAS_BEFORE << side))
        return json_null();
    return json_pack("{ss so? so? sI sI sI so?}", "hash", hash, "least", has_range ? json_real(figures->least) : NULL,
                     "greatest", has_range ? json_real(figures->most) : NULL, "nan", (json_int_t)figures->nans,
                     "infinite", (json_int_t)figures->infinities, "unset", (json_int_t)figures->unset, "first_nan",
                     figures->nans ? json_integer((json_int_t)(figures->first_nan / contents->lanes)) : NULL);
}

static void add_contents(json_t *line, const struct traced_call *call) {
    struct decoder in = call->contents;
    json_t *list = json_array();
    for (struct argument_contents contents; get_contents(&in, &contents);)
        json_array_append_new(
            list,
            json_pack("{ss ss sI sI so so}", "argument", parameter_name(call->kernel, contents.index).text, "type",
                      scalar_name(contents.scalar, contents.width), "lanes", (json_int_t)contents.lanes, "elements",
                      (json_int_t)(contents.count / contents.lanes), "before", figures_of(&contents, BEFORE), "after",
                      figures_of(&contents, contents.flags & CONTENTS_ARE_WRITTEN ? AFTER : BEFORE)));
    json_object_set_new(line, "contents", list);
    if (call->dump)
        json_object_set_new(line, "dump", json_string(call->dump));
}

static void write_call(void *out, struct trace *trace, const struct traced_call *call) {
    json_t *rest =
        json_pack("{ss sI sI so so ss? ss}", "function", call->function->name, "thread", (json_int_t)call->thread,
                  "start_ns", host_time(trace, call->start_ns), "end_ns",
                  call->returned ? json_integer(host_time(trace, call->end_ns)) : json_null(), "device",
                  device_times(trace, call), "status", call->returned ? status_name(call->status).text : NULL, "site",
                  trace_location(trace, call->site));
    if (call->kernel)
        json_object_set_new(rest, "kernel", json_string(call->kernel[0]));
    if (call->bytes)
        json_object_set_new(rest, "bytes", json_integer((json_int_t)smaller(call->bytes, INT64_MAX)));
    if (call->outcome == COMMAND_ESTIMATED)
        json_object_set_new(rest, "estimated_ns", json_integer((json_int_t)smaller(call->estimate_ns, INT64_MAX)));
    if (call->outcome < 0)
        json_object_set_new(rest, "command_status", json_string(status_name(call->outcome).text));
    if (call->contents.at)
        add_contents(rest, call);
    add_json_arguments(rest, call);
    write_line(new_line("call", trace), rest, out);
}

static void write_finding(void *out, struct trace *trace, const struct traced_finding *finding) {
    write_line(new_line("finding", trace),
               json_pack("{ss ss ss sI sI sI ss ss sI ss}", "severity", severity_name(finding->severity), "rule",
                         finding->rule, "message", finding->message, "count", (json_int_t)finding->count, "thread",
                         (json_int_t)finding->thread, "time_ns", host_time(trace, finding->time_ns), "site",
                         finding->location, "file", finding->file, "line", (json_int_t)finding->line, "text",
                         finding->text),
               out);
}

static void write_process(const struct trace *trace, FILE *out) {
    const struct trace_header *header = &trace->header;
    char *ending = ending_text(trace);
    json_t *rest = json_pack("{ss ss sI sI ss}", "program", trace->program, "host", trace->host, "start_ns",
                             host_time(trace, 0), "start_unix_ns", (json_int_t)header->start_unix_ns, "ending", ending);
    if (header->ending == ENDING_EXIT || header->ending == ENDING_SIGNAL)
        json_object_set_new(rest, header->ending == ENDING_EXIT ? "exit_status" : "signal",
                            json_integer(header->ending_code));
    write_line(new_line("process", trace), rest, out);
    free(ending);
}

void export_jsonl(struct trace **traces, FILE *out) {
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        // The first reading counts the repeats of each finding.
        trace_read(traces[i], &(struct visitor){0});
        write_process(traces[i], out);
        trace_read(traces[i], &(struct visitor){.data = out, .call = write_call, .finding = write_finding});
    }
}
