// The expanded units as one text, in which an offset identifies a place.
#pragma once

#include "rewrite/frontend/recipe.h"

struct source_line {
    size_t start;
    const struct unit *unit;
    const char *file; // empty for the unit's own source
    unsigned number;
};

extern struct source {
    char *text;
    struct source_line *lines; // an stb array
    int *nesting;              // for each offset, how many brackets are open before it
    size_t *unit_starts;       // likewise, and then the end
} source;

void join_units(struct unit **units);

const struct source_line *line_at(size_t offset);
// Both are fit for a column of a table. The text is as the user wrote it, where that can be found.
const char *line_file(const struct source_line *line);
const char *line_text(const struct source_line *line);

const char *text_between(size_t start, size_t end);
// The first character at or after an offset that is not blank.
size_t skip_blanks(size_t offset);
