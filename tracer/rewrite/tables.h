// What the rewritten program refers to by number, and the sizes that its sinks need.
#pragma once

#include "tree.h"

#include <stdio.h>

// The number that a check passes for the line at an offset.
size_t place_at(size_t offset, enum action action);
// The number of the tally for a barrier at an offset.
size_t tally_at(size_t offset);
size_t barrier_count(void);
// `argument` is the index of a kernel's parameter, or -1 for a variable.
size_t object_number(CXCursor declaration, int argument);
size_t line_count(void);
// The L, B and O rows of tools/instrument/protocol.h.
void write_tables(FILE *out);

struct sink {
    size_t size, alignment;
};

extern struct sink sinks[SPACES];
void sink_must_hold(enum space space, size_t size, size_t alignment);
