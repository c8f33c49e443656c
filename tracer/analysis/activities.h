// Counts and times, by name.
#pragma once

#include "analysis/durations.h"

// Of a kernel, a kind of transfer, a function, a line or the like.
struct activity {
    char *name;
    char *detail; // may be NULL; two with one name differ in this
    uint64_t count;
    uint64_t bytes, timed_bytes;
    uint64_t delay_ns;         // before its commands started
    struct durations times;    // of those that were timed
    bool is_estimated;         // in part
    struct activities *causes; // of a wait: the commands that it was behind, with their time as `delay_ns`
};

struct activities {
    struct activity **list; // an stb array
    struct {
        char *key;
        struct activity *value;
    } * by_name;
};

// It is added if it is new. `detail` may be NULL.
struct activity *activity_named(struct activities *all, const char *name, const char *detail);
// The most time first.
void activities_sort(struct activities *all);
void activities_free(struct activities *all);
