#include "record/trace_file.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/lock.h"
#include "base/options.h"
#include "base/output.h"
#include "base/process.h"
#include "record/ledger.h"
#include "record/trace_disk.h"
#include "record/trace_ring.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>

#define LARGEST_WINDOW (2 * MIB)

enum { MOST_RECORDS_BETWEEN_RETRIES = 1024 };

uint32_t trace_generation;

static struct {
    uint64_t start_ns;
    struct trace_header *header; // NULL if there is no trace
    uint8_t *window;
    size_t window_offset, window_size;
    size_t used, allocated;
    size_t room_end; // up to here a record needs no further thought
    bool is_ring;
    unsigned retry_interval, records_until_retry; // both 0 unless the file has failed to grow
    bool has_told_of_failure, has_told_of_limit;
} trace;

// Any thread may find this, in a signal handler.
static atomic_bool is_truncated;

static void note_failure(int error) {
    if (error == TRACE_TRUNCATED)
        is_truncated = true;
    trace.header->stopped = error;
    if (!trace.has_told_of_failure && is_truncated)
        output_notice("the trace %s was truncated, or its disk failed; the checks go on without it", disk_file_path());
    else if (!trace.has_told_of_failure)
        output_notice("cannot extend the trace %s: %s; the checks go on, and so will the trace when it can",
                      disk_file_path(), strerrordesc_np(error));
    trace.has_told_of_failure = true;
}

static void tell_of_limit(void) {
    int cause = (int)trace.header->limit_cause;
    if (!cause || trace.has_told_of_limit)
        return;
    output_notice("the trace %s cannot grow beyond %lu KiB (%s); it keeps the newest calls and all findings",
                  disk_file_path(), trace.header->limit / KIB, limit_cause_text(cause));
    trace.has_told_of_limit = true;
}

static void *map_file(int file, size_t offset, size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    return pages == MAP_FAILED ? NULL : pages;
}

// Maps the file from the start of the block that `used` is in.
static int map_window(int file, size_t used, size_t end) {
    size_t offset = used / TRACE_BLOCK_SIZE * TRACE_BLOCK_SIZE;
    uint8_t *window = map_file(file, offset, end - offset);
    if (!window)
        return errno;
    // One call is cheaper than a fault for each page.
    if (offset)
        madvise(window, end - offset, MADV_POPULATE_WRITE);
    if (trace.window)
        pages_unmap(trace.window, trace.window_size);
    trace.window = window;
    trace.window_offset = offset;
    trace.window_size = end - offset;
    trace.used = used;
    trace.allocated = end;
    // Each window defines what it refers to, so that it can be read when those before it have been dropped.
    trace_generation++;
    return 0;
}

static int move_window(int file, void *unused) {
    (void)unused;
    size_t used = trace.used, offset = used / TRACE_BLOCK_SIZE * TRACE_BLOCK_SIZE;
    if (!trace.is_ring) {
        size_t wanted = offset + smaller(larger(offset, TRACE_BLOCK_SIZE), LARGEST_WINDOW);
        int error = disk_extend_file(file, offset + TRACE_BLOCK_SIZE, wanted);
        if (!error)
            return map_window(file, used, disk_file_size());
        if ((error = ring_start_full(file, trace.header, error)))
            return error;
        trace.is_ring = true;
    }
    int error = ring_claim_reusable_block(file, trace.header, &used);
    return error ? error : map_window(file, used, round_up(used, TRACE_BLOCK_SIZE));
}

// What keeps the file from growing often passes, so this is tried again, at ever longer intervals.
static bool grow(void) {
    if (trace.records_until_retry) {
        trace.records_until_retry--;
        return false;
    }
    int error = disk_reopen_file(move_window, NULL);
    if (error) {
        note_failure(error);
        trace.retry_interval = smaller(2 * trace.retry_interval + 1, MOST_RECORDS_BETWEEN_RETRIES);
        trace.records_until_retry = trace.retry_interval;
        return false;
    }
    if (trace.retry_interval)
        trace.header->resumed_ns = trace_time(now_ns());
    trace.header->stopped = trace.retry_interval = 0;
    tell_of_limit();
    return true;
}

static void write_header(struct trace_header *header) {
    header->version = TRACE_VERSION;
    header->pid = process.pid;
    header->rank = process.rank;
    header->start_ns = trace.start_ns;
    header->start_unix_ns = clock_ns(CLOCK_REALTIME);
    header->has_contents = options_inspect();
    header->run_unix_ns = ledger_run_unix_ns();
    snprintf(header->program, sizeof header->program, "%s", process.name);
    snprintf(header->host, sizeof header->host, "%s", process.host);
    snprintf(header->executable, sizeof header->executable, "%s", process.executable);
    memcpy(header->magic, TRACE_MAGIC, sizeof header->magic);
}

static int map_first_block(int file, void *unused) {
    (void)unused;
    int error = disk_extend_file(file, TRACE_BLOCK_SIZE, TRACE_BLOCK_SIZE);
    if (error || (error = map_window(file, TRACE_HEADER_SIZE, TRACE_BLOCK_SIZE)))
        return error;
    return (trace.header = map_file(file, 0, TRACE_HEADER_SIZE)) ? 0 : errno;
}

void trace_open(void) {
    trace.start_ns = now_ns();
    int error = disk_create_file(map_first_block, NULL);
    if (error)
        return output_notice("cannot create the trace %s: %s; the checks go on without it", disk_file_path(),
                             strerrordesc_np(error));
    write_header(trace.header);
    if (options.trace_limit) {
        ring_start_empty(trace.header, options.trace_limit);
        trace.is_ring = true;
        trace.used = TRACE_BLOCK_SIZE;
    }
    ledger_add(LEDGER_TRACE, disk_file_path());
}

void trace_abandon(void) {
    if (trace.header)
        pages_unmap(trace.header, TRACE_HEADER_SIZE);
    if (trace.window)
        pages_unmap(trace.window, trace.window_size);
    memset(&trace, 0, sizeof trace);
    is_truncated = false;
}

static int trim(int file, void *unused) {
    (void)unused;
    trace.allocated = smaller(trace.used, trace.allocated);
    trace.room_end = 0;
    return disk_trim_file(file, trace.allocated);
}

void trace_end(enum ending ending, int code) {
    if (!trace.header)
        return;
    trace.header->end_ns = trace_time(now_ns());
    trace.header->ending_code = code;
    trace.header->ending = ending;
    if (is_truncated || (!trace.is_ring && disk_reopen_file(trim, NULL) == TRACE_TRUNCATED))
        note_failure(TRACE_TRUNCATED);
}

// Plain memory takes the place of the file, so that whoever was writing there can finish.
static bool replace_if_it_holds(void *mapping, size_t size, const void *address) {
    return mapping && (uintptr_t)address - (uintptr_t)mapping < size &&
           mmap(mapping, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

bool trace_take_fault(const siginfo_t *info) {
    if (info->si_signo != SIGBUS || info->si_code <= 0)
        return false;
    int saved_errno = errno;
    // Only the lock's holder touches the window, and only for that thread does it stand still.
    bool is_mended = replace_if_it_holds(trace.header, TRACE_HEADER_SIZE, info->si_addr) ||
                     (lock_is_mine() && replace_if_it_holds(trace.window, trace.window_size, info->si_addr));
    if (is_mended)
        is_truncated = true;
    errno = saved_errno;
    return is_mended;
}

bool trace_drops_old_records(void) {
    return trace.is_ring;
}

uint64_t trace_time(uint64_t host_ns) {
    return host_ns > trace.start_ns ? host_ns - trace.start_ns : 0;
}

void trace_count(enum count count) {
    ledger_count(count);
    if (trace.header)
        ++*(count == COUNT_FULL_KERNELS ? &trace.header->full_kernels : &trace.header->counts[count]);
}

// Takes the records that the trace cannot.
static uint8_t discarded[sizeof(struct record_header) + TRACE_PAYLOAD_LIMIT];

static COLD bool make_room(size_t total) {
    trace.room_end = 0;
    if (is_truncated)
        note_failure(TRACE_TRUNCATED);
    if (!trace.header || is_truncated)
        return false;
    if (trace.used % TRACE_BLOCK_SIZE + total > TRACE_BLOCK_SIZE)
        trace.used = round_up(trace.used, TRACE_BLOCK_SIZE);
    if ((trace.used + total > trace.allocated || trace.retry_interval) && !grow())
        return false;
    trace.room_end = smaller(round_up(trace.used + 1, TRACE_BLOCK_SIZE), trace.allocated);
    return true;
}

static COLD void note_missed_record(enum record_type type) {
    if (trace.header && type == RECORD_CALL)
        trace.header->missed_calls++;
}

uint8_t *record_begin(size_t most) {
    size_t total = sizeof(struct record_header) + most;
    if (trace.used + total > trace.room_end && !make_room(total))
        return discarded + sizeof(struct record_header);
    struct record_header *header = (struct record_header *)(trace.window + (trace.used - trace.window_offset));
    prefetch_to_write((char *)header + 4 * CACHE_LINE);
    // With a size in place, a record that a signal handler or a kill interrupts can be stepped over.
    header->size = most;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    trace.used += total;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return (uint8_t *)(header + 1);
}

OUT_OF_LINE void record_commit(enum record_type type, const uint8_t *start, const uint8_t *end) {
    struct record_header *header = (struct record_header *)start - 1;
    if (UNLIKELY((uint8_t *)header == discarded))
        return note_missed_record(type);
    size_t size = end - start, used = end - trace.window + trace.window_offset;
    bool is_last = trace.used == used - size + header->size;
    header->size = size;
    header->check = record_check(type, start, size);
    __atomic_store_n(&header->type, type, __ATOMIC_RELEASE);
    if (UNLIKELY(!is_last))
        return;
    trace.used = used;
    if (!trace.is_ring)
        trace.header->used = used;
}

void record_append(enum record_type type, const struct encoder *payload) {
    uint8_t *start = record_begin(encoded_size(payload));
    record_commit(type, start, mempcpy(start, payload->start, encoded_size(payload)));
}

struct lasting_record {
    enum record_type type;
    const struct encoder *payload;
};

static int append_to_ring(int file, void *argument) {
    const struct lasting_record *record = argument;
    return ring_append_lasting(file, trace.header, record->type, record->payload);
}

bool record_append_lasting(enum record_type type, const struct encoder *payload) {
    trace.records_until_retry = 0;
    // Making room may be what turns the trace into a ring.
    bool has_room = !trace.is_ring && make_room(sizeof(struct record_header) + encoded_size(payload));
    if (has_room && !trace.is_ring) {
        record_append(type, payload);
        return true;
    }
    if (!trace.is_ring || is_truncated)
        return false;
    int error = disk_reopen_file(append_to_ring, &(struct lasting_record){type, payload});
    if (error)
        note_failure(error);
    return !error;
}

void trace_note_missed_finding(enum severity severity) {
    if (trace.header && severity != SEVERITY_NOTE)
        ++*(severity == SEVERITY_ERROR ? &trace.header->missed_errors : &trace.header->missed_warnings);
}

struct thread_slot *trace_claim_slot(uint32_t thread) {
    // The first threads get a cache line each.
    enum { PER_LINE = CACHE_LINE / sizeof(struct thread_slot), LINES = TRACE_THREAD_SLOTS / PER_LINE };
    for (size_t i = 0; trace.header && i < TRACE_THREAD_SLOTS; i++) {
        struct thread_slot *slot = &trace.header->threads[i % LINES * PER_LINE + i / LINES];
        if (!slot->thread) {
            slot->thread = thread;
            return slot;
        }
    }
    return NULL;
}
