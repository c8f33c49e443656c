// What the rewritten program refers to by number, and the sizes that its sinks need.
#pragma once

#include "rewrite/frontend/operations.h"

// The number that a check passes for the line at an offset: twice its index, and 1 more for a write.
size_t place_at(size_t offset, bool writes);
size_t place_of(const struct operation *operation);
// The number of the tally for a barrier at an offset.
size_t tally_at(size_t offset);

// Each gives the number of an O row.
size_t variable_number(const struct variable *variable);
size_t argument_number(const struct variable *parameter);
size_t part_number(const struct node *array, const char *kind, size_t element);
size_t shared_allocation_number(void);

// And these that of a V row.
size_t value_number(const struct node *expression);
size_t pointee_number(struct node *pointer);

size_t line_count(void);
size_t barrier_count(void);
// Adds the L, B, O and V rows of base/rewriter_protocol.h.
void append_tables(char **table);

struct sink {
    size_t size, alignment;
};

extern struct sink sinks[SPACES];
// For an access in the current function.
void sink_must_hold(enum space space, size_t size, size_t alignment);
bool needs_sink(struct function *kernel, enum space space);
