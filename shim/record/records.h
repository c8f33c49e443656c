// One function for each record of the trace. The caller holds the lock; times are the host clock's.
#pragma once

#include "api/functions.h"
#include "record/trace_file.h"
#include "stack/site.h"

// Whether the trace lacks a definition, whose mark this is. It is then taken to be about to get it.
bool needs_defining(uint32_t *in_trace);

// Calls and findings share one series of ids.
uint64_t record_next_id(void);

static inline uint32_t function_id(enum function function) {
    return function + 1;
}

// These define what they are given, unless this trace has it already, and return its id there.
uint32_t record_string(struct interned *string);
uint32_t record_function(enum function function);
uint32_t record_site(struct site *site);

struct call_record {
    enum function function;
    uint32_t thread;
    struct site *site;
    uint64_t start_ns;
    uint64_t bytes; // moved by a transfer
    const struct encoder *arguments;
};

// Returns the call's id.
uint64_t record_call(const struct call_record *call);
void record_return(uint64_t call_id, uint64_t duration_ns, int status, const struct encoder *results);

struct device_times {
    uint64_t queued_ns, submit_ns, start_ns, end_ns;
};

void record_estimate(uint64_t call_id, uint64_t duration_ns);
// `times` counts only if the outcome is COMMAND_TIMED.
void record_command(uint64_t call_id, int outcome, const struct device_times *times);

// `contents` are those of record/contents.h.
void record_contents(uint64_t call_id, const struct encoder *contents);
// The folder is beside the trace.
void record_dump(uint64_t call_id, const char *folder);

// The names are a device's name, or a kernel's followed by those of its parameters.
void record_object(enum object_kind kind, uint64_t serial, struct interned *const *names, size_t name_count);
void record_memory(enum object_kind kind, uint64_t serial, uint64_t size);
void record_object_end(enum object_kind kind, uint64_t serial);

// A line of a kernel's source. All are NULL for a finding that has none. The file is empty for the program's own
// source.
struct kernel_line {
    const char *kernel, *file, *number, *text;
};

struct finding_record {
    enum severity severity;
    const char *rule, *message, *text;
    const struct site_text *where;
    struct kernel_line in_kernel;
};

// Returns the finding's id.
uint64_t record_finding(const struct finding_record *finding);
void record_repeat(uint64_t finding_id, uint64_t count, bool lasting);
