// Expands the program's own macros and includes. Those of OpenCL's header stay, since each driver has its own.
#pragma once

#include "rewrite/frontend/recipe.h"

// Sets `expanded` and `reads_files`, and tells device_macros.h of the names that the result depends on.
// Returns the preprocessor's first error, or NULL.
const char *preprocess(struct unit *unit);

// Takes a line `# 12 "name" flags`. The file is empty for the program's own source.
bool take_line_marker(char *line, const char **file, unsigned *number);
// That of a header, embedded or not. Empty if it cannot be read.
const char *file_text(const struct unit *unit, const char *file);
// A header's name for findings: an embedded one's own, and otherwise its path.
const char *file_name(const struct unit *unit, const char *file);
// Whether the source, or a header that has been read, has this text anywhere.
bool sources_mention(const struct unit *unit, const char *text);
// Since the unit was compiled.
bool header_has_changed(const struct unit *unit, const char *file);
