// Decodes a call's arguments. Findings and the trace's readers both show calls this way.
#pragma once

#include "api/kinds.h"
#include "base/text.h"
#include "record/codec.h"
#include "record/format.h"

struct value {
    enum value_tag tag;
    uint64_t number; // an object's serial, a list's full length, or the value itself
    uint64_t detail; // an object's kind, a name's group, or how many of a list's items follow
    struct span bytes;
};

// Reads one value. A list's items are the values that follow it.
struct value get_value(struct decoder *in);
void skip_items(struct decoder *in, const struct value *list);

// Reads one value, with its items, and writes it as text.
void add_value(struct text *text, struct decoder *in);

struct call_names {
    const char *function;
    const char *const *parameters;
    size_t parameter_count;
    const char *kernel; // for a launch
    const char *const *kernel_parameters;
    size_t kernel_parameter_count;
};

// "clFinish(queue#1)". A launch goes on with " add(buffer#1, count=5)".
void add_call(struct text *text, const struct call_names *names, struct decoder arguments);
// Only the second part of a launch.
void add_kernel_call(struct text *text, const struct call_names *names, struct decoder *kernel_arguments);
