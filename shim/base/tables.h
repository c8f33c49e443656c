// The tables of base/rewriter_protocol.h, split in place.
#pragma once

#include "base/common.h"

#include <stdlib.h>

enum { MOST_COLUMNS = 7 };

struct row {
    const char *columns[MOST_COLUMNS];
};

struct rows {
    struct row *rows; // in arena memory
    size_t count;
};

// Takes those that come next and have the letter. The last of the columns may have tabs of its own.
struct rows take_rows(char **rest, char letter, size_t columns);

static inline size_t row_number(const struct row *row, size_t column) {
    return strtoul(row->columns[column], NULL, 10);
}

// Adds a field of base/fields.h to a text in arena memory, which may be NULL.
void add_field(char **fields, const char *text);
