// A finding that has not been issued yet, as the files of this folder share it.
#pragma once

#include "base/list.h"
#include "finding/finding.h"
#include "finding/repeats.h"

#define TEXT_LIMIT (256 * KIB)
#define LINE_LIMIT (4 * KIB)

struct finding {
    struct link link; // among those that are closed
    enum rule rule;
    struct site *site;
    uint64_t key; // of the rule and the subject
    struct sighting *sighting;
    const char *call, *kernel;      // for suppressions
    struct kernel_line kernel_line; // interned
    bool is_preview;
    struct text notes;
    char message[LINE_LIMIT], outcome[256], in_kernel[LINE_LIMIT], scratch[LINE_LIMIT];
    char notes_storage[TEXT_LIMIT];
};

// layout.c
enum { LAYOUT_COLOURED = 1, LAYOUT_BRIEF = 2 };
// The location of every site that it mentions must be known.
void lay_out(struct text *text, const struct finding *finding, unsigned style);
void add_label(struct text *text, const char *label);

// notes.c
bool note_is_wanted(enum rule rule, uint64_t key);
// Frees it.
void note_record(struct finding *note);
void notes_after_fork(void);
