// One lasting copy of each distinct string: paths, kernel names, argument names. The caller holds the lock.
#pragma once

#include "base/hash.h"

struct interned {
    struct table_entry entry;
    uint32_t id;       // from 1
    uint32_t in_trace; // the generation of the trace that defines it
    char text[];
};

struct interned *intern_bytes(const char *bytes, size_t size);

static inline struct interned *intern(const char *string) {
    return intern_bytes(string, strlen(string));
}
