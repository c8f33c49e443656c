// What inspect=summary records of a launch's memory argument, shared by the writer and the reader.
#pragma once

#include "base/type_format.h"
#include "record/codec.h"

// Of the numbers in it, padding apart. Those that hold the pattern of new memory count as unset.
struct figures {
    uint64_t hash, nans, infinities, unset, first_nan;
    double least, most; // of the rest; the first is the greater if there are none
    // Those times random signs, by their index modulo 4. Two arrays' sums are about as far apart as the arrays are.
    double sums[4], squares;
};

enum { BEFORE, AFTER };
enum { CONTENTS_HAS_BEFORE = 1, CONTENTS_HAS_AFTER = 2, CONTENTS_ARE_READ = 4, CONTENTS_ARE_WRITTEN = 8 };

struct argument_contents {
    uint64_t index, flags;
    uint64_t scalar, width, lanes, count;       // `lanes` numbers make an element
    uint64_t writer, writer_site, was_uploaded; // the ids of the name and the site of what last wrote it, or 0
    struct figures figures[2];
};

// Each member is 8 bytes, and goes as a number.
static inline size_t contents_words(const struct argument_contents *contents) {
    size_t sides = contents->flags & CONTENTS_HAS_AFTER ? 2 : 1;
    return (offsetof(struct argument_contents, figures) + sides * sizeof(struct figures)) / sizeof(uint64_t);
}

static inline void put_contents(struct encoder *out, const struct argument_contents *contents) {
    for (size_t i = 0; i < contents_words(contents); i++)
        put_number(out, ((const uint64_t *)contents)[i]);
}

// Returns false at the end.
static inline bool get_contents(struct decoder *in, struct argument_contents *contents) {
    *contents = (struct argument_contents){0};
    for (size_t i = 0; i < contents_words(contents); i++)
        ((uint64_t *)contents)[i] = get_number(in);
    return !in->overrun && contents->lanes;
}
