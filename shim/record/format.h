// The layout of a trace, shared by the writer and the reader. docs/trace-format.md describes it.
#pragma once

#include "base/hash.h"

#include <errno.h>
#include <string.h>

#define TRACE_MAGIC "CLTRACE\n"
#define TRACE_SUFFIX ".cltrace"
#define TRACE_BLOCK_SIZE (64 * KIB)
#define TRACE_HEADER_SIZE (16 * KIB)
#define TRACE_PAYLOAD_LIMIT (47 * KIB)

// In place of an errno: someone else has cut the file short.
#define TRACE_TRUNCATED ESTALE

enum { TRACE_VERSION = 2, TRACE_THREAD_SLOTS = 1024 };

enum ending { ENDING_UNKNOWN, ENDING_EXIT, ENDING_SIGNAL };

// A kernel with full checks counts as checked too.
enum count { COUNT_UNGUARDED_BUFFERS, COUNT_CHECKED_KERNELS, COUNT_UNCHECKED_KERNELS, COUNT_FULL_KERNELS, COUNTS };

// The call that a thread is in, for calls that get no record when they begin.
struct thread_slot {
    uint32_t thread;
    uint32_t function; // 0 outside such a call
};

struct trace_header {
    char magic[8];
    uint32_t version;
    int32_t pid, rank;
    uint32_t ending;
    int32_t ending_code; // the exit status or the signal
    uint32_t stopped;    // the errno for which records are being missed, or 0
    uint64_t start_ns;   // on the host's monotonic clock; every other time counts from here
    uint64_t start_unix_ns;
    uint64_t end_ns;
    uint64_t used; // bytes of the file, by which a truncated copy can be told
    uint64_t counts[COUNT_FULL_KERNELS];
    uint64_t limit; // if not 0, blocks are reused, and each starts with a RECORD_BLOCK
    uint64_t dropped_calls;
    char program[128], host[72];
    // Since version 2.
    uint64_t run_unix_ns;  // when its `clsan run` began, or 0
    uint32_t limit_cause;  // the errno that set `limit`, or 0 if trace_limit did
    uint32_t plain_blocks; // how many were written before there was a limit, without a RECORD_BLOCK
    uint64_t resumed_ns;   // when tracing last went on after it had stopped
    uint64_t missed_calls, missed_warnings, missed_errors;
    char executable[4 * KIB];
    uint64_t full_kernels;
    uint64_t has_contents; // each launch that was accepted has a RECORD_CONTENTS
    char reserved[4 * KIB - 368];
    struct thread_slot threads[TRACE_THREAD_SLOTS];
};
_Static_assert(sizeof(struct trace_header) == TRACE_HEADER_SIZE, "the header's size is part of the format");

static inline const char *limit_cause_text(int cause) {
    const char *text = cause == ENOSPC ? "half of the free space is left to the program" : strerrordesc_np(cause);
    return text ? text : "unknown cause";
}

// A file that ends before this is of no use.
#define TRACE_HEADER_ESSENTIALS offsetof(struct trace_header, run_unix_ns)

enum record_type {
    RECORD_NONE, // an unfinished record, or with a size of 0 the unused rest of a block
    RECORD_STRING,
    RECORD_FUNCTION,
    RECORD_SITE,
    RECORD_OBJECT,
    RECORD_OBJECT_END,
    RECORD_CALL,
    RECORD_RETURN,
    RECORD_COMMAND,
    RECORD_FINDING,
    RECORD_REPEAT,
    RECORD_BLOCK,
    RECORD_CONTENTS,
    RECORD_DUMP,
    RECORD_LAST = RECORD_DUMP,
};

struct __attribute__((packed)) record_header {
    uint8_t type; // stored last, so that a record is either whole or absent
    uint8_t check;
    uint16_t size; // of the payload
};

static inline uint8_t record_check(uint8_t type, const void *payload, size_t size) {
    return (uint8_t)hash_bytes(type + 256 * size, payload, size);
}

// How a command ended. A negative number is the error that the driver gave it.
enum { COMMAND_TIMED = 0, COMMAND_UNTIMED = 1, COMMAND_ESTIMATED = 2 };

enum severity { SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_NOTE, SEVERITIES };

// In a note, this and a site's id and ">" stand for a location, which is left to the reader to find.
#define TRACED_SITE "<site #"

static inline const char *severity_name(enum severity severity) {
    return severity == SEVERITY_ERROR ? "error" : severity == SEVERITY_WARNING ? "warning" : "note";
}

// The tag that starts each argument or result.
enum value_tag {
    VALUE_OMITTED,
    VALUE_NULL,
    VALUE_NUMBER,
    VALUE_SIGNED,
    VALUE_ADDRESS,
    VALUE_NAMED,
    VALUE_BLOCKING,
    VALUE_STRING,
    VALUE_LIST,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_BYTES,
    VALUE_LOCAL,
    VALUE_UNSET,
    VALUE_OBJECT = 32, // plus the object's kind
};

enum { VALUE_LIST_LIMIT = 256, VALUE_STRING_LIMIT = 1024, VALUE_BYTES_LIMIT = 64, VALUE_DEPTH_LIMIT = 4 };
