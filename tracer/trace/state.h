// The reader's own tables, shared by its files.
#pragma once

#include "symbols/frames.h"
#include "trace/trace.h"

struct traced_site {
    struct raw_frame *frames; // an stb array
    char *location;
};

struct trace_state {
    // stb hash maps.
    struct {
        uint64_t key;
        char *value;
    } * strings, *raw_strings;
    struct {
        uint64_t key;
        struct traced_site value;
    } * sites;
    struct {
        uint64_t key;
        struct traced_object value;
    } * objects; // those that have names
    struct {
        uint64_t key;
        ptrdiff_t value;
    } * finding_indices;
    struct traced_function **functions; // an stb array, by id
};

// Each takes a record's payload and returns whether it made sense.
bool define_string(struct trace_state *state, struct decoder *in);
bool define_function(struct trace_state *state, struct decoder *in);
bool define_site(struct trace_state *state, struct decoder *in);
bool define_object(struct trace *trace, struct decoder *in, const struct visitor *visitor);
bool take_finding(struct trace *trace, struct decoder *in);
bool take_repeat(struct trace *trace, struct decoder *in);
void free_definitions(struct trace_state *state);
// An stb array, for free_frames. NULL if the trace does not define the site.
struct source_frame *site_frames(struct trace *trace, uint32_t site);

// Calls `take` for each intact record of the file, in the order of writing.
typedef bool record_taker(void *data, enum record_type type, struct decoder *payload);
void scan_records(struct trace *trace, record_taker *take, void *data);
// Takes what a running process has added since `offset`, after a pause if that is nothing. Returns whether it still
// runs.
bool scan_new_records(struct trace *trace, uint64_t *offset, record_taker *take, void *data);
