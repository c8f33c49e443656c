// A trace's header, blocks and records.
#include "trace_state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *header_problem(int file, struct trace_header *header) {
    static char problem[128];
    ssize_t size = pread(file, header, sizeof *header, 0);
    if (size < 0)
        return strerror(errno);
    if ((size_t)size < sizeof header->magic || memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) != 0)
        return size ? "not a clsan trace" : "the file is empty";
    if ((size_t)size < offsetof(struct trace_header, reserved))
        return "the trace is cut off inside its header";
    if (header->version <= TRACE_VERSION && header->version)
        return NULL;
    snprintf(problem, sizeof problem,
             "the trace is of format version %u, and this clsan reads up to %d; use a newer clsan", header->version,
             TRACE_VERSION);
    return problem;
}

struct trace *trace_open(const char *path) {
    struct trace *trace = allocate(sizeof *trace);
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const char *problem = file < 0 ? strerror(errno) : header_problem(file, &trace->header);
    if (problem) {
        complain("%s: %s", path, problem);
        if (file >= 0)
            close(file);
        free(trace);
        return NULL;
    }
    close(file);
    const struct trace_header *header = &trace->header;
    trace->path = format_string("%s", path);
    trace->program = printable_copy(header->program, strnlen(header->program, sizeof header->program));
    trace->host = printable_copy(header->host, strnlen(header->host, sizeof header->host));
    trace->state = allocate(sizeof *trace->state);
    return trace;
}

void trace_close(struct trace *trace) {
    for (struct traced_finding *finding = trace->findings; finding < trace->findings + arrlen(trace->findings);
         finding++) {
        char *strings[] = {finding->rule,     finding->message, finding->location,
                           finding->function, finding->file,    finding->text};
        for (size_t i = 0; i < COUNT_OF(strings); i++)
            free(strings[i]);
    }
    arrfree(trace->findings);
    hmfree(trace->state->finding_indices);
    free_definitions(trace->state);
    free(trace->state);
    free(trace->path);
    free(trace->program);
    free(trace->host);
    free(trace);
}

static size_t size_without_trailing_zeros(const uint8_t *bytes, size_t size) {
    while (size && !bytes[size - 1])
        size--;
    return size;
}

// The size of the intact record at `at`, or 0.
static size_t intact_size(const uint8_t *at, const uint8_t *end) {
    struct record_header header;
    if ((size_t)(end - at) < sizeof header)
        return 0;
    memcpy(&header, at, sizeof header);
    bool fits = header.type && header.size && header.size <= (size_t)(end - at) - sizeof header;
    return fits && header.check == record_check(header.type, at + sizeof header, header.size)
               ? sizeof header + header.size
               : 0;
}

// One check byte can match by chance, so it takes a run of records to trust a place again.
static const uint8_t *find_footing(const uint8_t *at, const uint8_t *used_end, const uint8_t *end) {
    enum { RUN = 3 };
    for (; at < used_end; at++) {
        const uint8_t *next = at;
        int run = 0;
        for (size_t size; run < RUN && next < used_end && *next <= RECORD_LAST && (size = intact_size(next, end));
             run++)
            next += size;
        if (run == RUN || (run && next >= used_end))
            return at;
    }
    return end;
}

static void scan_block(struct trace *trace, const uint8_t *at, const uint8_t *end, record_taker *take, void *data) {
    while (at < end) {
        size_t size = intact_size(at, end);
        if (size) {
            struct decoder payload =
                decoder_over(at + sizeof(struct record_header), size - sizeof(struct record_header));
            trace->damaged_bytes += take(data, *at, &payload) ? 0 : size;
            at += size;
            continue;
        }
        const uint8_t *used_end = at + size_without_trailing_zeros(at, end - at),
                      *footing = find_footing(at, used_end, end);
        struct record_header header = {0};
        memcpy(&header, at, smaller(sizeof header, end - at));
        // A record that the process was writing as it died is no damage.
        const uint8_t *skipped_end = footing < used_end ? footing : used_end;
        if (header.type || (size_t)(skipped_end - at) > sizeof header + header.size)
            trace->damaged_bytes += skipped_end - at;
        at = footing;
    }
}

void scan_records(struct trace *trace, record_taker *take, void *data) {
    static uint8_t block[TRACE_BLOCK_SIZE];
    int file = open(trace->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        give_up("%s: %s", trace->path, strerror(errno));
    uint64_t length = 0;
    trace->damaged_bytes = 0;
    for (ssize_t size; (size = pread(file, block, sizeof block, (off_t)length)) != 0; length += size) {
        if (size < 0)
            give_up("%s: %s", trace->path, strerror(errno));
        scan_block(trace, block + (length ? 0 : smaller(TRACE_HEADER_SIZE, size)), block + size, take, data);
    }
    trace->is_cut_short = length < trace->header.used;
    close(file);
}
