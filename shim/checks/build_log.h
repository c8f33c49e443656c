// Turns a driver's build log into one that shows the source. It needs neither the driver nor the model.
#pragma once

#include "base/text.h"

// Names the program's own text "source", whatever temporary name the driver used, and puts the offending line
// and a caret under each message. `first_error` gets that message's own words. `source` may be NULL.
void annotate_build_log(const char *log, const char *source, struct text *annotated, struct text *first_error);

// The numbered line, and a caret under the column if that is not 0.
void add_source_line(struct text *text, const char *source, unsigned line, unsigned column);
