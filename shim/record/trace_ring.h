// A trace that may grow no further reuses its blocks in turn. Calls go into reusable blocks, and findings into lasting
// ones. Blocks from before the limit was met are plain, and hold both. Functions that return an int return an errno.
#pragma once

#include "record/codec.h"
#include "record/format.h"

// For a new trace under trace_limit.
void ring_start_empty(struct trace_header *header, size_t limit);
// For a trace of plain blocks that `cause` has kept from growing.
int ring_start_full(int file, struct trace_header *header, int cause);

// Takes a new block, or else the oldest, whose calls are counted as dropped. `*used` becomes the offset for its next
// record.
int ring_claim_reusable_block(int file, struct trace_header *header, size_t *used);
int ring_append_lasting(int file, struct trace_header *header, enum record_type type, const struct encoder *payload);
