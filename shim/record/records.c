#include "record/records.h"

#include "base/clock.h"
#include "base/text.h"

#include <unistd.h>

bool needs_defining(uint32_t *in_trace) {
    if (LIKELY(*in_trace == trace_generation))
        return false;
    *in_trace = trace_generation;
    return true;
}

// Rare records are put together here first.
static struct encoder draft(void) {
    static uint8_t payload[TRACE_PAYLOAD_LIMIT];
    return encoder_over(payload, sizeof payload);
}

// The frequent ones are some numbers and perhaps some values, and go straight into the trace.
static inline __attribute__((always_inline)) void write_record(enum record_type type, const struct encoder *values,
                                                               const uint64_t *numbers, size_t count) {
    size_t size = values ? encoded_size(values) : 0;
    uint8_t *start = record_begin(count * LONGEST_NUMBER + size), *at = start;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        at = write_number(at, numbers[i]);
    record_commit(type, start, size ? mempcpy(at, values->start, size) : at);
}

#define WRITE_RECORD(type, values, ...) \
    write_record(type, values, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

uint64_t record_next_id(void) {
    static uint64_t last;
    return ++last;
}

uint32_t record_string(struct interned *string) {
    if (needs_defining(&string->in_trace)) {
        struct encoder out = draft();
        put_number(&out, string->id);
        put_string(&out, string->text);
        record_append(RECORD_STRING, &out);
    }
    return string->id;
}

static COLD void define_function(enum function function) {
    const struct function_row *row = &function_rows[function];
    struct encoder out = draft();
    put_number(&out, function_id(function));
    put_string(&out, row->name);
    put_number(&out, row->kind);
    put_number(&out, row->parameter_count);
    for (size_t i = 0; i < row->parameter_count; i++)
        put_string(&out, row->parameters[i].name);
    record_append(RECORD_FUNCTION, &out);
}

uint32_t record_function(enum function function) {
    static uint32_t in_trace[FUNCTIONS];
    if (needs_defining(&in_trace[function]))
        define_function(function);
    return function_id(function);
}

static COLD void define_site(const struct site *site) {
    for (size_t i = 0; i < site->frame_count; i++) {
        record_string(site->frames[i].path);
        record_string(site->frames[i].identity);
    }
    struct encoder out = draft();
    put_number(&out, site->id);
    put_number(&out, site->frame_count);
    for (const struct frame *frame = site->frames; frame < site->frames + site->frame_count; frame++) {
        put_number(&out, frame->is_python);
        put_number(&out, frame->path->id);
        put_number(&out, frame->identity->id);
        put_number(&out, frame->position);
    }
    record_append(RECORD_SITE, &out);
}

uint32_t record_site(struct site *site) {
    if (needs_defining(&site->in_trace))
        define_site(site);
    return site->id;
}

FLATTENED uint64_t record_call(const struct call_record *call) {
    uint64_t id = record_next_id();
    uint32_t function = record_function(call->function), site = record_site(call->site);
    WRITE_RECORD(RECORD_CALL, call->arguments, id, function, call->thread, site, trace_time(call->start_ns),
                 call->bytes);
    return id;
}

FLATTENED void record_return(uint64_t call_id, uint64_t duration_ns, int status, const struct encoder *results) {
    WRITE_RECORD(RECORD_RETURN, results, call_id, duration_ns, zigzag(status));
}

FLATTENED void record_command(uint64_t call_id, int outcome, const struct device_times *times) {
    if (outcome == COMMAND_TIMED)
        WRITE_RECORD(RECORD_COMMAND, NULL, call_id, COMMAND_TIMED, trace_time(times->queued_ns),
                     times->submit_ns - times->queued_ns, times->start_ns - times->submit_ns,
                     times->end_ns - times->start_ns);
    else
        WRITE_RECORD(RECORD_COMMAND, NULL, call_id, zigzag(outcome));
}

FLATTENED void record_estimate(uint64_t call_id, uint64_t duration_ns) {
    WRITE_RECORD(RECORD_COMMAND, NULL, call_id, zigzag(COMMAND_ESTIMATED), duration_ns);
}

void record_contents(uint64_t call_id, const struct encoder *contents) {
    WRITE_RECORD(RECORD_CONTENTS, contents, call_id);
}

void record_dump(uint64_t call_id, const char *folder) {
    struct encoder out = draft();
    put_number(&out, call_id);
    put_string(&out, folder);
    record_append(RECORD_DUMP, &out);
}

FLATTENED void record_memory(enum object_kind kind, uint64_t serial, uint64_t size) {
    WRITE_RECORD(RECORD_OBJECT, NULL, kind, serial, size, 0);
}

void record_object(enum object_kind kind, uint64_t serial, struct interned *const *names, size_t name_count) {
    for (size_t i = 0; i < name_count; i++)
        record_string(names[i]);
    struct encoder out = draft();
    put_number(&out, kind);
    put_number(&out, serial);
    put_number(&out, 0);
    put_number(&out, name_count);
    for (size_t i = 0; i < name_count; i++)
        put_number(&out, names[i]->id);
    record_append(RECORD_OBJECT, &out);
}

FLATTENED void record_object_end(enum object_kind kind, uint64_t serial) {
    WRITE_RECORD(RECORD_OBJECT_END, NULL, kind, serial);
}

// The path of the program or library that the location is in: the last column of its line in the stack.
static void put_module(struct encoder *out, const struct site_text *where) {
    size_t length = strlen(where->location);
    for (const char *line = where->stack; *line; line = next_line(line)) {
        const char *end = strchrnul(line, '\n'), *tab = memchr(line, '\t', end - line);
        if (tab && strncmp(tab + 1, where->location, length) == 0 && tab[1 + length] == '\t') {
            const char *module = (const char *)memrchr(line, '\t', end - line) + 1;
            return put_bytes(out, module, end - module);
        }
    }
    put_string(out, "");
}

uint64_t record_finding(const struct finding_record *finding) {
    uint64_t id = record_next_id();
    struct encoder out = draft();
    put_number(&out, id);
    put_number(&out, gettid());
    put_number(&out, trace_time(now_ns()));
    put_number(&out, finding->severity);
    const struct site_text *where = finding->where;
    const char *strings[] = {finding->rule, finding->message, where->location, where->function,
                             where->file,   where->line,      finding->text};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        put_string(&out, strings[i]);
    put_module(&out, where);
    const struct kernel_line *line = &finding->in_kernel;
    const char *in_kernel[] = {line->kernel, line->file, line->number, line->text};
    for (size_t i = 0; line->kernel && i < COUNT_OF(in_kernel); i++)
        put_string(&out, in_kernel[i]);
    if (!record_append_lasting(RECORD_FINDING, &out))
        trace_note_missed_finding(finding->severity);
    return id;
}

void record_repeat(uint64_t finding_id, uint64_t count, bool lasting) {
    struct encoder out = draft();
    put_number(&out, finding_id);
    put_number(&out, count);
    if (lasting)
        record_append_lasting(RECORD_REPEAT, &out);
    else
        record_append(RECORD_REPEAT, &out);
}
