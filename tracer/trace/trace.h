// Reads a trace as a stream of whole calls, in bounded memory. Times count from the trace's start.
// Every string that comes from here is printable.
#pragma once

#include "record/values.h"
#include "support.h"

struct traced_function {
    char *name;
    enum function_kind kind;
    char **parameters; // an stb array
    size_t id;
    bool launches;
};

struct traced_object {
    enum object_kind kind;
    uint64_t serial, size;
    const char **names; // an stb array: a device's name, or a kernel's and then its parameters'
};

enum { OUTCOME_UNKNOWN = COMMAND_ESTIMATED + 1 };

struct traced_call {
    uint64_t id;
    const struct traced_function *function;
    uint32_t thread, site;
    uint64_t start_ns, end_ns, bytes;
    bool returned;
    int status;
    int outcome; // of its command: one of COMMAND_*, an error, or OUTCOME_UNKNOWN
    uint64_t queued_ns, submit_ns, device_start_ns, device_end_ns;
    uint64_t estimate_ns;      // for COMMAND_ESTIMATED
    uint64_t queue;            // the serial, or 0
    const char *const *kernel; // the names of a launch's kernel
    bool blocks;
    struct decoder arguments, results;
    struct decoder contents; // of a launch under inspect=summary; see record/contents.h
    const char *dump;        // the name of its folder beside the trace, or NULL
};

struct traced_finding {
    uint64_t id, time_ns, count;
    uint32_t thread;
    enum severity severity;
    char *rule, *message, *location, *function, *file, *text;
    char *module; // the program or library that the location is in; empty if unknown
    unsigned line;
    struct traced_kernel_line {
        char *kernel, *file, *number, *text; // all empty if it has none; the file is for the program's own source
    } in_kernel;
};

// One `clsan run`, or the like under plain preloading, among the traces that were opened together.
struct traced_run {
    unsigned number, count; // from 1, oldest first; the latest's number is the count
    uint64_t start_unix_ns;
};

struct trace {
    char *path;
    struct trace_header header;
    struct traced_run run;
    char *program, *host;
    char *executable;            // its path; empty if unknown
    const struct filter *filter; // may be NULL
    uint64_t skipped;            // of those that pass it
    // Complete once the trace has been read.
    struct traced_finding *findings; // an stb array
    uint64_t last_ns;                // of any record
    uint64_t damaged_bytes, undefined_calls;
    bool is_cut_short;
    struct trace_state *state;
};

// Any of the functions may be NULL. Calls and findings come in the order in which they began,
// except for a call that stays unfinished for tens of thousands of later ones.
struct visitor {
    void *data;
    void (*call)(void *data, struct trace *trace, const struct traced_call *call);
    void (*finding)(void *data, struct trace *trace, const struct traced_finding *finding);
    // These two come as they are read, which is ahead of the calls.
    void (*object)(void *data, struct trace *trace, const struct traced_object *object);
    void (*object_end)(void *data, struct trace *trace, enum object_kind kind, uint64_t serial);
    bool follows; // a running process, and takes each call as soon as it has returned
};

// Whether a long reading shows its progress, if standard error is a terminal.
extern bool trace_shows_progress;

// Returns NULL after complaining, if the file is no trace that this version can read.
struct trace *trace_open(const char *path);
void trace_close(struct trace *trace);
// May be repeated. The second time, findings come with their full counts.
void trace_read(struct trace *trace, const struct visitor *visitor);

bool is_still_running(const struct trace *trace);

// NULL if the trace does not define it.
const struct traced_function *trace_function(const struct trace *trace, uint64_t id);
const struct traced_object *trace_object(struct trace *trace, enum object_kind kind, uint64_t serial);
// "main.c:12". Needs the program's files as they were, and otherwise gives module and offset.
const char *trace_location(struct trace *trace, uint32_t site);

// Empty if the trace does not define it.
const char *trace_string(struct trace *trace, uint64_t id);

// "clFinish(queue#1)"
void add_traced_call(struct text *text, const struct traced_call *call);
// " = buffer#1", " = CL_INVALID_VALUE", or nothing for plain success.
void add_traced_result(struct text *text, const struct traced_call *call);

// Positioned at the argument of that name, or empty if there is none.
struct decoder traced_argument(const struct traced_call *call, const char *name);

static inline bool call_is_command(const struct traced_call *call) {
    return call->function->kind == FUNCTION_ENQUEUE && (!call->returned || call->status == 0);
}

// Its kernel's name, or else its function's.
static inline const char *call_title(const struct traced_call *call) {
    return call->kernel ? call->kernel[0] : call->function->name;
}
