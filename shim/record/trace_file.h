// The trace file: a shared mapping, so that whatever was appended survives any death. The caller holds the lock.
#pragma once

#include "record/codec.h"
#include "record/format.h"

// On any failure, here or later, tracing stops with one line on standard error and the checks go on.
void trace_open(void);
// Lets go of the parent's trace in a forked child.
void trace_abandon(void);
// Notes how the process ends and trims the file. Records may still follow.
void trace_end(enum ending ending, int code);

// Changes whenever everything has to be defined afresh: with each new file, and with each block under trace_limit.
extern uint32_t trace_generation;

// Nanoseconds since the trace began.
uint64_t trace_time(uint64_t host_ns);

void trace_count(enum count count);

// A record is written in place: this gives room for a payload of at most `most` bytes, and the next takes its end.
uint8_t *record_begin(size_t most);
void record_commit(enum record_type type, const uint8_t *start, const uint8_t *end);

// For a payload that has been put together elsewhere.
void record_append(enum record_type type, const struct encoder *payload);
// Likewise, for a record that trace_limit must never drop.
void record_append_lasting(enum record_type type, const struct encoder *payload);

// NULL if there is no trace or no free slot. A slot is given back by zeroing it.
struct thread_slot *trace_claim_slot(uint32_t thread);
