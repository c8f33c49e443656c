// The types of base/type_format.h, each kept once. The caller holds the lock.
#pragma once

#include "base/hash.h"
#include "base/text.h"
#include "base/type_format.h"

struct member {
    size_t offset, width, count;
    enum scalar scalar;
    bool is_vector;
    const char *path;
};

struct data_type {
    struct table_entry entry;
    const char *name;
    size_t size, count;
    bool is_struct;
    struct member members[];
};

// NULL for an empty text.
const struct data_type *data_type_from(const char *text);
const struct data_type *number_type(const char *name, enum scalar scalar, size_t width, size_t lanes);
// "int2 span at 8"
void add_member(struct text *text, const struct member *member);
