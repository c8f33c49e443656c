// A summary's times as tables, which the report and the page each lay out in their own way. The arrays are stb's.
#pragma once

#include "analysis/summary.h"

struct cell {
    char *text;
    bool is_number;
    uint64_t value; // to sort by
};

struct sheet {
    struct cell *cells; // row by row; the first has the headings, and the first of those is the title
    size_t columns, rows_left_out;
};

struct sheet *time_sheets(struct summary *summary, size_t most_rows);
void add_process_sheet(struct sheet **sheets, const struct summary *summary, size_t most_rows);
void sheets_free(struct sheet *sheets);
