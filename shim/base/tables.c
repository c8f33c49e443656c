#include "base/tables.h"

#include "base/arena.h"
#include "base/text.h"

struct rows take_rows(char **rest, char letter, size_t columns) {
    struct rows rows = {0};
    for (const char *line = *rest; line && *line == letter; line = next_line(line))
        rows.count++;
    rows.rows = arena_allocate(rows.count * sizeof *rows.rows);
    for (struct row *row = rows.rows; row < rows.rows + rows.count; row++) {
        char *line = strsep(rest, "\n");
        strsep(&line, "\t");
        for (size_t i = 0; i < MOST_COLUMNS; i++)
            row->columns[i] = line ? strsep(&line, i + 1 < columns ? "\t" : "") : "";
    }
    return rows;
}

void add_field(char **fields, const char *text) {
    LOCAL_TEXT(length, 32);
    text_add(&length, "%zu\n", strlen(text));
    char *longer = arena_allocate((*fields ? strlen(*fields) : 0) + length.length + strlen(text) + 2);
    stpcpy(stpcpy(stpcpy(stpcpy(longer, *fields ? *fields : ""), length.data), text), "\n");
    arena_free(*fields);
    *fields = longer;
}
