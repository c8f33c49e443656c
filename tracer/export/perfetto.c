// Chrome's trace events, which Perfetto and chrome://tracing open.
#include "analysis/memory_level.h"
#include "analysis/tracks.h"
#include "export/exporters.h"

#include <stdlib.h>

struct writer {
    FILE *out;
    const char *separator;
    json_int_t pid, flows;
    uint64_t offset_ns;
    struct tracks tracks;
    struct memory_level memory;
    uint64_t shown_bytes;
};

// The format wants microseconds.
#define TIME_FORMAT "%lu.%03lu"
#define TIME(ns) (ns) / 1000, (ns) % 1000

// The caller adds the other members, and the closing brace.
static void begin_event(struct writer *writer, const char *phase, size_t track, uint64_t ns) {
    fprintf(writer->out, "%s{\"ph\":\"%s\",\"pid\":%lld,\"tid\":%zu,\"ts\":" TIME_FORMAT, writer->separator, phase,
            writer->pid, track + 1, TIME(writer->offset_ns + ns));
    writer->separator = ",\n";
}

static void write_event(struct writer *writer, const char *phase, const char *name, size_t track, uint64_t ns,
                        json_t *rest) {
    const char *key;
    json_t *value;
    begin_event(writer, phase, track, ns);
    json_object_set_new(rest, "name", json_string(name));
    json_object_foreach(rest, key, value) {
        fprintf(writer->out, ",\"%s\":", key);
        write_json(json_incref(value), writer->out);
    }
    fputc('}', writer->out);
    json_decref(rest);
}

// A call makes up to four events, so these leave only the strings to jansson, whose objects are slow.
static void write_slice(struct writer *writer, const char *category, const char *name, size_t track, uint64_t start_ns,
                        uint64_t end_ns, const char *details) {
    begin_event(writer, "X", track, start_ns);
    fprintf(writer->out, ",\"dur\":" TIME_FORMAT ",\"cat\":\"%s\",\"args\":%s,\"name\":", TIME(end_ns - start_ns),
            category, details);
    write_json(json_string(name), writer->out);
    fputc('}', writer->out);
}

static void write_flow(struct writer *writer, bool is_end, size_t track, uint64_t ns) {
    begin_event(writer, is_end ? "f" : "s", track, ns);
    fprintf(writer->out, ",\"name\":\"enqueue\",\"cat\":\"flow\",\"id\":%lld%s}", writer->flows,
            is_end ? ",\"bp\":\"e\"" : "");
}

static void write_call(void *data, struct trace *trace, const struct traced_call *call) {
    struct writer *writer = data;
    LOCAL_TEXT(text, 32 * KIB);
    add_traced_call(&text, call);
    add_traced_result(&text, call);
    json_t *object = json_pack("{ss ss so*}", "call", text.data, "site", trace_location(trace, call->site),
                               "unfinished", call->returned ? NULL : json_true());
    char *details = object ? json_dumps(object, JSON_COMPACT) : format_string("{}");
    size_t thread = thread_track(&writer->tracks, call->thread);
    write_slice(writer, "call", call->function->name, thread, call->start_ns,
                call->returned ? call->end_ns : trace_duration(trace), details);
    if (call->outcome == COMMAND_TIMED) {
        struct placed_command placed = place_command(&writer->tracks, trace, call);
        write_slice(writer, call->kernel ? "kernel" : "command", call_title(call), placed.track, placed.start_ns,
                    placed.end_ns, details);
        writer->flows++;
        write_flow(writer, false, thread, call->start_ns);
        write_flow(writer, true, placed.track, placed.start_ns);
    }
    free(details);
    json_decref(object);
}

static void write_finding(void *data, struct trace *trace, const struct traced_finding *finding) {
    (void)trace;
    struct writer *writer = data;
    char *name = format_string("%s[%s]", severity_name(finding->severity), finding->rule);
    write_event(writer, "i", name, thread_track(&writer->tracks, finding->thread), finding->time_ns,
                json_pack("{ss ss s{ss ss}}", "cat", "finding", "s", "p", "args", "message", finding->message, "site",
                          finding->location));
    free(name);
}

static void write_memory(struct writer *writer, const struct trace *trace) {
    if (writer->memory.bytes != writer->shown_bytes)
        write_event(writer, "C", "buffer memory", 0, trace->last_ns,
                    json_pack("{s{sI}}", "args", "bytes", (json_int_t)writer->memory.bytes));
    writer->shown_bytes = writer->memory.bytes;
}

static void on_object(void *data, struct trace *trace, const struct traced_object *object) {
    memory_level_add(&((struct writer *)data)->memory, object);
    write_memory(data, trace);
}

static void on_object_end(void *data, struct trace *trace, enum object_kind kind, uint64_t serial) {
    memory_level_remove(&((struct writer *)data)->memory, kind, serial);
    write_memory(data, trace);
}

// Processes on different hosts can have one id.
static json_int_t unique_pid(struct trace **traces, ptrdiff_t index) {
    for (ptrdiff_t i = 0; i < index; i++)
        if (traces[i]->header.pid == traces[index]->header.pid)
            return INT32_MAX - index;
    return traces[index]->header.pid;
}

void export_perfetto(struct trace **traces, FILE *out) {
    struct writer writer = {.out = out, .separator = ""};
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", out);
    for (ptrdiff_t i = 0; i < arrlen(traces); i++) {
        writer = (struct writer){out, writer.separator, unique_pid(traces, i), writer.flows,
                                 .offset_ns = start_offset(traces, traces[i])};
        write_event(&writer, "M", "process_name", 0, 0,
                    json_pack("{s{ss}}", "args", "name", process_name(traces[i]).text));
        trace_read(traces[i], &(struct visitor){&writer, write_call, write_finding, on_object, on_object_end, false});
        for (ptrdiff_t track = 0; track < arrlen(writer.tracks.list); track++)
            write_event(&writer, "M", "thread_name", track, 0,
                        json_pack("{s{ss}}", "args", "name", writer.tracks.list[track].name));
        tracks_free(&writer.tracks);
        hmfree(writer.memory.sizes);
    }
    fputs("\n]}\n", out);
}
