#include "record/records.h"

#include "base/clock.h"

#include <unistd.h>

bool needs_defining(uint32_t *in_trace) {
    bool needed = *in_trace != trace_generation;
    *in_trace = trace_generation;
    return needed;
}

uint64_t record_next_id(void) {
    static uint64_t last;
    return ++last;
}

uint32_t record_string(struct interned *string) {
    if (needs_defining(&string->in_trace)) {
        struct encoder out = record_begin();
        put_number(&out, string->id);
        put_string(&out, string->text);
        record_commit(RECORD_STRING, &out);
    }
    return string->id;
}

static __attribute__((noinline)) void define_function(enum function function) {
    const struct function_row *row = &function_rows[function];
    struct encoder out = record_begin();
    put_number(&out, function_id(function));
    put_string(&out, row->name);
    put_number(&out, row->kind);
    put_number(&out, row->parameter_count);
    for (size_t i = 0; i < row->parameter_count; i++)
        put_string(&out, row->parameters[i].name);
    record_commit(RECORD_FUNCTION, &out);
}

uint32_t record_function(enum function function) {
    static uint32_t in_trace[FUNCTIONS];
    if (needs_defining(&in_trace[function]))
        define_function(function);
    return function_id(function);
}

static uint32_t record_site(struct site *site) {
    if (!needs_defining(&site->in_trace))
        return site->id;
    for (size_t i = 0; i < site->frame_count; i++) {
        record_string(site->frames[i].path);
        record_string(site->frames[i].identity);
    }
    struct encoder out = record_begin();
    put_number(&out, site->id);
    put_number(&out, site->frame_count);
    for (const struct frame *frame = site->frames; frame < site->frames + site->frame_count; frame++) {
        put_number(&out, frame->is_python);
        put_number(&out, frame->path->id);
        put_number(&out, frame->identity->id);
        put_number(&out, frame->position);
    }
    record_commit(RECORD_SITE, &out);
    return site->id;
}

uint64_t record_call(const struct call_record *call) {
    uint64_t id = record_next_id();
    uint32_t function = record_function(call->function), site = record_site(call->site);
    struct encoder out = record_begin();
    put_number(&out, id);
    put_number(&out, function);
    put_number(&out, call->thread);
    put_number(&out, site);
    put_number(&out, trace_time(call->start_ns));
    put_number(&out, call->bytes);
    put_raw(&out, call->arguments->start, encoded_size(call->arguments));
    record_commit(RECORD_CALL, &out);
    return id;
}

void record_return(uint64_t call_id, uint64_t duration_ns, int status, const struct encoder *results) {
    struct encoder out = record_begin();
    put_number(&out, call_id);
    put_number(&out, duration_ns);
    put_signed(&out, status);
    put_raw(&out, results->start, encoded_size(results));
    record_commit(RECORD_RETURN, &out);
}

void record_command(uint64_t call_id, int outcome, const struct device_times *times) {
    struct encoder out = record_begin();
    put_number(&out, call_id);
    put_signed(&out, outcome);
    if (outcome == COMMAND_TIMED) {
        put_number(&out, trace_time(times->queued_ns));
        put_number(&out, times->submit_ns - times->queued_ns);
        put_number(&out, times->start_ns - times->submit_ns);
        put_number(&out, times->end_ns - times->start_ns);
    }
    record_commit(RECORD_COMMAND, &out);
}

void record_object(enum object_kind kind, uint64_t serial, uint64_t size, struct interned *const *names,
                   size_t name_count) {
    for (size_t i = 0; i < name_count; i++)
        record_string(names[i]);
    struct encoder out = record_begin();
    put_number(&out, kind);
    put_number(&out, serial);
    put_number(&out, size);
    put_number(&out, name_count);
    for (size_t i = 0; i < name_count; i++)
        put_number(&out, names[i]->id);
    record_commit(RECORD_OBJECT, &out);
}

void record_object_end(enum object_kind kind, uint64_t serial) {
    struct encoder out = record_begin();
    put_number(&out, kind);
    put_number(&out, serial);
    record_commit(RECORD_OBJECT_END, &out);
}

uint64_t record_finding(const struct finding_record *finding) {
    uint64_t id = record_next_id();
    struct encoder out = record_begin();
    put_number(&out, id);
    put_number(&out, gettid());
    put_number(&out, trace_time(now_ns()));
    put_number(&out, finding->severity);
    const struct site_text *where = finding->where;
    const char *strings[] = {finding->rule, finding->message, where->location, where->function,
                             where->file,   where->line,      finding->text};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        put_string(&out, strings[i]);
    record_commit_lasting(RECORD_FINDING, &out);
    return id;
}

void record_repeat(uint64_t finding_id, uint64_t count, bool lasting) {
    struct encoder out = record_begin();
    put_number(&out, finding_id);
    put_number(&out, count);
    (lasting ? record_commit_lasting : record_commit)(RECORD_REPEAT, &out);
}
