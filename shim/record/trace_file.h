// The trace file: a shared mapping, so that whatever was appended survives any death. The caller holds the lock.
#pragma once

#include "record/codec.h"
#include "record/format.h"

#include <signal.h>

// Any failure, here or later, gets one line on standard error, and the checks go on.
void trace_open(void);
// Lets go of the parent's trace in a forked child.
void trace_abandon(void);
// Notes how the process ends and trims the file. Records may still follow.
void trace_end(enum ending ending, int code);

// For a signal handler, with or without the lock. Whether this is a SIGBUS on the trace's mapping, as after the file
// was truncated. If so it has been mended, and the access can be run again.
bool trace_take_fault(const siginfo_t *info);

// Under trace_limit, or once the trace has its share of the disk.
bool trace_drops_old_records(void);

// Changes whenever everything has to be defined afresh, which is with each newly mapped part of the file.
extern uint32_t trace_generation;

// Nanoseconds since the trace began.
uint64_t trace_time(uint64_t host_ns);

void trace_count(enum count count);

// A record is written in place: this gives room for a payload of at most `most` bytes, and the next takes its end.
uint8_t *record_begin(size_t most);
void record_commit(enum record_type type, const uint8_t *start, const uint8_t *end);

// For a payload that has been put together elsewhere.
void record_append(enum record_type type, const struct encoder *payload);
// Likewise, for a record that must never be dropped. Returns whether it is in the trace.
bool record_append_lasting(enum record_type type, const struct encoder *payload);
void trace_note_missed_finding(enum severity severity);

// NULL if there is no trace or no free slot. A slot is given back by zeroing it.
struct thread_slot *trace_claim_slot(uint32_t thread);
