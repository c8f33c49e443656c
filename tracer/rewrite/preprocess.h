// Expands the program's own macros and includes. Those of OpenCL's header stay, since each driver has its own.
#pragma once

#include "build_options.h"

#include <stddef.h>

struct source_line {
    size_t start;     // in the expanded text
    const char *file; // empty for the program's own source
    unsigned number;
};

struct expanded {
    const char *original, *with_markers;
    char *text;
    struct source_line *lines; // an stb array
    const char *error;         // the preprocessor's first, or NULL
};

// Also tells device_macros.h of the names that the result depends on.
struct expanded preprocess(const char *source, const struct build_options *options);
const struct source_line *line_at(const struct expanded *expanded, size_t offset);
// As the user wrote it, where that can be found.
const char *line_text(const struct expanded *expanded, const struct source_line *line);
