// The launches of a trace that was made under inspect=summary. The arrays are stb's.
#pragma once

#include "record/contents.h"
#include "replay/arrays.h"
#include "trace/traces.h"

struct inspected_launch {
    struct trace *trace;
    const char *const *kernel; // its name, and its parameters'
    uint64_t number;           // among that kernel's, from 1
    uint32_t site;
    uint64_t work_hash;
    char *values; // its arguments as text, a line for each; that of an object is empty
    char *dump;   // may be NULL
    struct argument_contents *arguments;
};

// With a test, only those that pass it, given how many have so far.
struct inspected_launch *inspected_launches(struct trace *trace,
                                            bool (*test)(const struct inspected_launch *launch, size_t kept));
void inspected_launches_free(struct inspected_launch *launches);

// Each is to be used in place.
struct contents_text {
    char text[320];
};
struct contents_text parameter_name(const char *const *kernel, uint64_t index);
// "float4 x 256"
struct contents_text contents_type_text(const struct argument_contents *contents);
// "hash 1c2f09aa, from 0 to 2.5, 3 NaN"
struct contents_text figures_text(const struct argument_contents *contents, int side);

// Returns whether the launch has that dump. A damaged one is complained of.
bool open_dump(struct array *array, const struct inspected_launch *launch, uint64_t index, int side);
