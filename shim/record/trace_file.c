#include "record/trace_file.h"

#include "base/arena.h"
#include "base/call_clock.h"
#include "base/clock.h"
#include "base/folders.h"
#include "base/options.h"
#include "base/output.h"
#include "base/process.h"
#include "record/ledger.h"
#include "record/trace_ring.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define LARGEST_WINDOW (2 * MIB)
// Tracing stops rather than take the last of the disk from the program.
#define DISK_MARGIN (64 * MIB)

enum { MOST_NAMESAKES = 10000 };

uint32_t trace_generation;

// No descriptor stays open, because programs close or count them. Growing the file opens it anew.
static struct {
    char path[PATH_MAX];
    ino_t inode;
    uint64_t start_ns;
    struct trace_header *header;
    uint8_t *window;
    size_t window_offset, window_size;
    size_t used, allocated;
    size_t room_end;     // up to here a record needs no further thought
    size_t lasting_used; // where the next record goes that is never dropped
    bool writing;
} trace;

static void stop_tracing(const char *action, int error) {
    output_notice("cannot %s the trace %s: %s; the checks go on without it", action, trace.path,
                  strerrordesc_np(error));
    trace.writing = false;
    trace.room_end = 0;
    if (trace.header)
        trace.header->stopped = error;
}

static void *map_file(int file, size_t offset, size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    return pages == MAP_FAILED ? NULL : pages;
}

// These return an errno. Room is reserved first, since a store to a mapping with no disk behind it is a SIGBUS.
static int reserve(int file, size_t offset, size_t size) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur)
        return EFBIG;
    struct statvfs disk;
    if (offset && fstatvfs(file, &disk) == 0 && disk.f_blocks &&
        disk.f_bavail * disk.f_frsize < size + smaller(DISK_MARGIN, disk.f_blocks * disk.f_frsize / 4))
        return ENOSPC;
    return posix_fallocate(file, (off_t)offset, (off_t)size);
}

static int claim_block(int file, bool lasting, size_t *used) {
    size_t offset = ring_next_block(file, trace.header);
    int error = offset < trace.header->used ? 0 : reserve(file, offset, TRACE_BLOCK_SIZE);
    return error ? error : ring_start_block(file, trace.header, offset, lasting, used);
}

static int move_window(int file) {
    bool is_ring = trace.header && trace.header->limit;
    int error = is_ring ? claim_block(file, false, &trace.used) : 0;
    size_t offset = trace.used / TRACE_BLOCK_SIZE * TRACE_BLOCK_SIZE;
    size_t size = is_ring ? TRACE_BLOCK_SIZE : smaller(larger(offset, TRACE_BLOCK_SIZE), LARGEST_WINDOW);
    trace_generation += is_ring;
    if (!is_ring)
        error = reserve(file, offset, size);
    if (error)
        return error;
    uint8_t *window = map_file(file, offset, size);
    if (!window)
        return errno;
    // One call is cheaper than a fault for each page.
    if (offset)
        madvise(window, size, MADV_POPULATE_WRITE);
    if (trace.window)
        pages_unmap(trace.window, trace.window_size);
    trace.window = window;
    trace.window_offset = offset;
    trace.window_size = size;
    trace.allocated = offset + size;
    return 0;
}

static int reopen(void) {
    int file = open(trace.path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    struct stat status;
    if (file >= 0 && (fstat(file, &status) != 0 || status.st_ino != trace.inode)) {
        close(file);
        errno = ENOENT;
        return -1;
    }
    return file;
}

static OUT_OF_LINE void grow(void) {
    UNCANCELLABLE_SCOPE;
    int file = reopen();
    int error = file < 0 ? errno : move_window(file);
    if (file >= 0)
        close(file);
    if (error)
        stop_tracing("extend", error);
}

static int create_file(void) {
    struct text path = text_over(trace.path, sizeof trace.path);
    process_add_path(&path, options.trace_dir);
    text_add(&path, "/%s-%d", process.name, process.pid);
    if (process.rank != NO_RANK)
        text_add(&path, "-%s-rank%d", process.host, process.rank);
    make_folders_for(path.data, 0777);
    size_t stem = path.length;
    for (int namesake = 1;; namesake++) {
        path.length = stem;
        if (namesake > 1)
            text_add(&path, "-%d", namesake);
        text_add(&path, TRACE_SUFFIX);
        int file = open(path.data, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (file >= 0 || errno != EEXIST || namesake == MOST_NAMESAKES)
            return file;
    }
}

static void write_header(struct trace_header *header) {
    header->version = TRACE_VERSION;
    header->pid = process.pid;
    header->rank = process.rank;
    header->start_ns = trace.start_ns;
    header->start_unix_ns = clock_ns(CLOCK_REALTIME);
    snprintf(header->program, sizeof header->program, "%s", process.name);
    snprintf(header->host, sizeof header->host, "%s", process.host);
    memcpy(header->magic, TRACE_MAGIC, sizeof header->magic);
}

void trace_open(void) {
    UNCANCELLABLE_SCOPE;
    trace_generation++;
    trace.start_ns = now_ns();
    trace.used = TRACE_HEADER_SIZE;
    int file = create_file();
    if (file < 0)
        return stop_tracing("create", errno);
    struct stat status;
    int error = fstat(file, &status) == 0 ? move_window(file) : errno;
    if (!error && !(trace.header = map_file(file, 0, TRACE_HEADER_SIZE)))
        error = errno;
    close(file);
    if (error || !trace.header) {
        unlink(trace.path);
        return stop_tracing("create", error);
    }
    trace.inode = status.st_ino;
    write_header(trace.header);
    if (options.trace_limit) {
        trace.header->limit = options.trace_limit;
        trace.header->used = trace.used = TRACE_BLOCK_SIZE;
        trace.lasting_used = TRACE_HEADER_SIZE;
        ring_reset();
    }
    trace.writing = true;
    ledger_add(LEDGER_TRACE, trace.path);
}

void trace_abandon(void) {
    if (trace.header)
        pages_unmap(trace.header, TRACE_HEADER_SIZE);
    if (trace.window)
        pages_unmap(trace.window, trace.window_size);
    memset(&trace, 0, sizeof trace);
}

void trace_end(enum ending ending, int code) {
    UNCANCELLABLE_SCOPE;
    if (!trace.header)
        return;
    trace.header->end_ns = trace_time(call_clock_ns());
    trace.header->ending_code = code;
    trace.header->ending = ending;
    int file = trace.header->limit ? -1 : reopen();
    if (file < 0)
        return;
    trace.allocated = smaller(trace.used, trace.allocated);
    trace.room_end = 0;
    if (ftruncate(file, (off_t)trace.allocated) != 0)
        trace.writing = false;
    close(file);
}

uint64_t trace_time(uint64_t host_ns) {
    return host_ns > trace.start_ns ? host_ns - trace.start_ns : 0;
}

void trace_count(enum count count) {
    ledger_count(count);
    if (trace.header)
        trace.header->counts[count]++;
}

// Takes the records that the trace cannot.
static uint8_t nowhere[sizeof(struct record_header) + TRACE_PAYLOAD_LIMIT];

static COLD bool make_room(size_t total) {
    if (trace.used % TRACE_BLOCK_SIZE + total > TRACE_BLOCK_SIZE)
        trace.used = round_up(trace.used, TRACE_BLOCK_SIZE);
    if (trace.writing && trace.used + total > trace.allocated)
        grow();
    trace.room_end = trace.writing ? smaller(round_up(trace.used + 1, TRACE_BLOCK_SIZE), trace.allocated) : 0;
    return trace.writing;
}

uint8_t *record_begin(size_t most) {
    size_t total = sizeof(struct record_header) + most;
    if (trace.used + total > trace.room_end && !make_room(total))
        return nowhere + sizeof(struct record_header);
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
    if (UNLIKELY((uint8_t *)header == nowhere))
        return;
    size_t size = end - start, used = end - trace.window + trace.window_offset;
    bool is_last = trace.used == used - size + header->size;
    header->size = size;
    header->check = record_check(type, start, size);
    __atomic_store_n(&header->type, type, __ATOMIC_RELEASE);
    if (UNLIKELY(!is_last))
        return;
    trace.used = used;
    if (!trace.header->limit)
        trace.header->used = used;
}

void record_append(enum record_type type, const struct encoder *payload) {
    uint8_t *start = record_begin(encoded_size(payload));
    record_commit(type, start, mempcpy(start, payload->start, encoded_size(payload)));
}

void record_append_lasting(enum record_type type, const struct encoder *payload) {
    if (!trace.writing || !trace.header->limit)
        return record_append(type, payload);
    UNCANCELLABLE_SCOPE;
    size_t total = sizeof(struct record_header) + encoded_size(payload);
    int file = reopen(), error = file < 0 ? errno : 0;
    if (!error && trace.lasting_used % TRACE_BLOCK_SIZE + total >= TRACE_BLOCK_SIZE)
        error = claim_block(file, true, &trace.lasting_used);
    if (!error)
        error = ring_write_record(file, &trace.lasting_used, type, payload);
    if (file >= 0)
        close(file);
    if (error)
        stop_tracing("extend", error);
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
