// A suppressions file. The library and `clsan run` both read it.
#pragma once

#include "base/text.h"

#define UNUSED_SUPPRESSION "unused suppression at %s:%u: %s:%s"
#define SUPPRESSIONS_SIZE_LIMIT (256 * KIB)

enum { MOST_SUPPRESSIONS = 4096 };

// What a pattern is held against. The first four are the columns of a stack's text.
enum suppression_field { FIELD_FUNCTION, FIELD_LOCATION, FIELD_FILE, FIELD_LIBRARY, FIELD_KERNEL, FIELD_ANY };

struct suppression {
    const char *rule;    // or "*"
    const char *text;    // the rest of the line
    const char *pattern; // the text without its prefix
    enum suppression_field field;
    unsigned line;
    bool is_used;
};

struct suppressions {
    size_t count;
    struct suppression entries[MOST_SUPPRESSIONS];
    char text[SUPPRESSIONS_SIZE_LIMIT + 2];
};

// Each keeps the lines that are good, and adds a line to `problems` for each that is not.
void suppressions_read(struct suppressions *into, const char *path, struct text *problems);
// `into->text` holds `size` bytes.
void suppressions_parse(struct suppressions *into, size_t size, const char *path, struct text *problems);

struct suppression_subject {
    const char *rule;
    const char *stack;         // as in site_text
    const char *call, *kernel; // or NULL
};

struct suppression *suppression_for(struct suppressions *suppressions, const struct suppression_subject *subject);
