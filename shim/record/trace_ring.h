// Under trace_limit, the blocks of a trace are reused in turn, except for those that hold findings.
// Functions that return an int return an errno.
#pragma once

#include "record/codec.h"
#include "record/format.h"

void ring_reset(void);
// The offset of the oldest block that may be reused, or of a new one.
size_t ring_next_block(int file, const struct trace_header *header);
// Counts the calls in it as dropped, wipes it and numbers it. `*used` becomes the offset for its next record.
int ring_start_block(int file, struct trace_header *header, size_t offset, bool lasting, size_t *used);
int ring_write_record(int file, size_t *offset, enum record_type type, const struct encoder *payload);
