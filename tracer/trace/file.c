// A trace's header, blocks and records.
#include "trace/state.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool trace_shows_progress = true;

static const char *header_problem(int file, struct trace_header *header) {
    static char problem[128];
    ssize_t size = pread(file, header, sizeof *header, 0);
    if (size < 0)
        return strerror(errno);
    if ((size_t)size < sizeof header->magic || memcmp(header->magic, TRACE_MAGIC, sizeof header->magic) != 0)
        return size ? "not a clsan trace" : "the file is empty";
    if ((size_t)size < TRACE_HEADER_ESSENTIALS)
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
    trace->executable = printable_copy(header->executable, strnlen(header->executable, sizeof header->executable));
    trace->state = allocate(sizeof *trace->state);
    return trace;
}

void trace_close(struct trace *trace) {
    for (struct traced_finding *finding = trace->findings; finding < trace->findings + arrlen(trace->findings);
         finding++) {
        char *strings[] = {finding->rule,           finding->message,
                           finding->location,       finding->function,
                           finding->file,           finding->text,
                           finding->module,         finding->in_kernel.kernel,
                           finding->in_kernel.file, finding->in_kernel.number,
                           finding->in_kernel.text};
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
    free(trace->executable);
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
static const uint8_t *find_intact_records(const uint8_t *at, const uint8_t *used_end, const uint8_t *end) {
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
                      *next_intact = find_intact_records(at, used_end, end);
        struct record_header header = {0};
        memcpy(&header, at, smaller(sizeof header, end - at));
        // A record that the process was writing as it died is no damage.
        const uint8_t *skipped_end = next_intact < used_end ? next_intact : used_end;
        if (header.type || (size_t)(skipped_end - at) > sizeof header + header.size)
            trace->damaged_bytes += skipped_end - at;
        at = next_intact;
    }
}

// A process that is writing a trace has it mapped, which no later process with its id will.
bool is_still_running(const struct trace *trace) {
    struct stat status;
    char *path = format_string("/proc/%d/maps", trace->header.pid), *line = NULL;
    FILE *maps = trace->header.ending != ENDING_EXIT && stat(trace->path, &status) == 0 ? fopen(path, "r") : NULL;
    free(path);
    if (!maps)
        return false;
    char *inode = format_string(" %lu ", status.st_ino);
    bool found = false;
    for (size_t capacity = 0; !found && getline(&line, &capacity, maps) >= 0;)
        found = strstr(line, inode) && strstr(line, TRACE_SUFFIX);
    free(line);
    free(inode);
    fclose(maps);
    return found;
}

static uint8_t block[TRACE_BLOCK_SIZE];

static int open_or_give_up(const struct trace *trace, uint64_t *size) {
    struct stat status;
    int file = open(trace->path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0)
        give_up("%s: %s", trace->path, strerror(errno));
    *size = status.st_size;
    return file;
}

// The part of one block from `offset` on, and before `limit`.
static void scan_from(struct trace *trace, int file, uint64_t offset, uint64_t limit, record_taker *take, void *data) {
    ssize_t size = pread(file, block, smaller(round_up(offset + 1, sizeof block), limit) - offset, (off_t)offset);
    if (size < 0)
        give_up("%s: %s", trace->path, strerror(errno));
    scan_block(trace, block, block + size, take, data);
}

struct block_place {
    uint64_t sequence, offset;
};

// An stb array, in the order in which to read them.
static struct block_place *find_blocks(const struct trace *trace, int file, uint64_t size) {
    struct block_place *places = NULL;
    arrput(places, ((struct block_place){0, TRACE_HEADER_SIZE}));
    for (uint64_t offset = sizeof block; offset < size; offset += sizeof block) {
        struct block_place place = {offset / sizeof block, offset};
        ssize_t got = trace->header.limit ? pread(file, block, 32, (off_t)offset) : 0;
        if (got > 0 && *block == RECORD_BLOCK && intact_size(block, block + got)) {
            struct decoder in = decoder_over(block + sizeof(struct record_header), LONGEST_NUMBER);
            place.sequence = get_number(&in);
        } else if (trace->header.limit && place.sequence >= trace->header.plain_blocks) {
            continue;
        }
        arrput(places, place);
    }
    qsort(places, arrlen(places), sizeof *places, compare_numbers);
    return places;
}

void scan_records(struct trace *trace, record_taker *take, void *data) {
    const uint64_t progress_delay_ns = 500000000, refresh_ns = 100000000;
    uint64_t size, due_ns = trace_shows_progress && isatty(STDERR_FILENO) ? now_ns() + progress_delay_ns : UINT64_MAX;
    int file = open_or_give_up(trace, &size);
    struct block_place *places = find_blocks(trace, file, size);
    bool has_shown = false;
    trace->damaged_bytes = trace->undefined_calls = 0;
    for (ptrdiff_t i = 0; i < arrlen(places); i++) {
        scan_from(trace, file, places[i].offset, UINT64_MAX, take, data);
        if (now_ns() > due_ns) {
            fprintf(stderr, "\rclsan: reading %.40s: %td%%\033[K", trace->program, 100 * i / arrlen(places));
            due_ns = now_ns() + refresh_ns;
            has_shown = true;
        }
    }
    if (has_shown)
        fputs("\r\033[K", stderr);
    trace->is_cut_short = size < larger(trace->header.used, TRACE_HEADER_SIZE);
    arrfree(places);
    close(file);
}

bool scan_new_records(struct trace *trace, uint64_t *offset, record_taker *take, void *data) {
    uint64_t size, start = *offset;
    bool is_running = is_still_running(trace);
    int file = open_or_give_up(trace, &size);
    if (header_problem(file, &trace->header))
        give_up("%s has been overwritten", trace->path);
    if (trace->header.limit)
        give_up("%s has begun to reuse its space, and can no longer be followed", trace->path);
    for (uint64_t end = smaller(trace->header.used, size); *offset < end;
         *offset = smaller(round_up(*offset + 1, sizeof block), end))
        scan_from(trace, file, *offset, end, take, data);
    close(file);
    if (is_running && *offset == start)
        usleep(100000);
    return is_running;
}
