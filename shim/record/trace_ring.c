#include "record/trace_ring.h"

#include "record/trace_disk.h"

#include <sys/uio.h>
#include <unistd.h>

// Lasting blocks are numbered below the reusable ones, so that a reader meets the findings first.
#define FIRST_REUSABLE_NUMBER ((uint64_t)1 << 32)

enum { FEWEST_REUSABLE_BLOCKS = 3 };

static struct ring {
    size_t limit;
    uint64_t lasting_blocks, next_lasting_number, next_reusable_number;
    size_t last_reused, newest_reusable; // offsets of blocks
    size_t lasting_used;                 // where the next lasting record goes, or 0 if that takes a new block
} ring;

static uint8_t block[TRACE_BLOCK_SIZE];

static int write_parts(int file, size_t offset, const struct iovec *parts, int count) {
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += parts[i].iov_len;
    ssize_t written = pwritev(file, parts, count, (off_t)offset);
    return written < 0 ? errno : (size_t)written < size ? ENOSPC : 0;
}

static int write_record(int file, size_t *offset, enum record_type type, const struct encoder *payload) {
    size_t size = encoded_size(payload);
    struct record_header header = {type, record_check(type, payload->start, size), size};
    int error = write_parts(file, *offset, (const struct iovec[]){{&header, sizeof header}, {payload->start, size}}, 2);
    *offset += error ? 0 : sizeof header + size;
    return error;
}

// Wipes a block from `offset` on, but for its findings, which move to the front. `*kept` becomes their size.
static int drop_all_but_findings(int file, struct trace_header *header, size_t offset, size_t *kept) {
    size_t size = TRACE_BLOCK_SIZE - offset % TRACE_BLOCK_SIZE, at = 0;
    ssize_t got = pread(file, block, size, (off_t)offset);
    if (got != (ssize_t)size)
        return got < 0 ? errno : TRACE_TRUNCATED;
    *kept = 0;
    uint64_t calls = 0;
    for (struct record_header record; at + sizeof record <= size; at += sizeof record + record.size) {
        memcpy(&record, block + at, sizeof record);
        if (!record.size || at + sizeof record + record.size > size)
            break;
        calls += record.type == RECORD_CALL;
        if (record.type == RECORD_FINDING) {
            memmove(block + *kept, block + at, sizeof record + record.size);
            *kept += sizeof record + record.size;
        }
    }
    memset(block + *kept, 0, size - *kept);
    int error = write_parts(file, offset, &(struct iovec){block, size}, 1);
    header->dropped_calls += error ? 0 : calls;
    return error;
}

static bool is_lasting(int file, size_t offset) {
    ssize_t size = pread(file, block, sizeof(struct record_header) + LONGEST_NUMBER, (off_t)offset);
    struct decoder in = decoder_over(block + sizeof(struct record_header), LONGEST_NUMBER);
    return size > 0 && *block == RECORD_BLOCK && get_number(&in) < FIRST_REUSABLE_NUMBER;
}

// Leaves `*offset` alone if every block is needed.
static int wipe_oldest_block(int file, struct trace_header *header, size_t *offset) {
    size_t end = disk_file_size();
    for (size_t left = end / TRACE_BLOCK_SIZE - 1, kept; left; left--) {
        size_t next =
            ring.last_reused + TRACE_BLOCK_SIZE < end ? ring.last_reused + TRACE_BLOCK_SIZE : TRACE_BLOCK_SIZE;
        ring.last_reused = next;
        if (next == ring.newest_reusable || is_lasting(file, next))
            continue;
        int error = drop_all_but_findings(file, header, next, &kept);
        if (error || !kept) {
            *offset = next;
            return error;
        }
    }
    return 0;
}

static void stop_growing(struct trace_header *header, int cause) {
    header->limit = ring.limit = disk_file_size();
    header->limit_cause = cause;
}

static int find_empty_block(int file, struct trace_header *header, size_t *offset) {
    size_t end = *offset = disk_file_size(), grown = end + TRACE_BLOCK_SIZE;
    // Findings come before the limit.
    if (grown <= larger(ring.limit, (ring.lasting_blocks + FEWEST_REUSABLE_BLOCKS) * TRACE_BLOCK_SIZE)) {
        int error = disk_extend_file(file, grown, grown);
        if (!error)
            return 0;
        stop_growing(header, error);
    }
    int error = wipe_oldest_block(file, header, offset);
    return error || *offset < end ? error : disk_extend_file(file, grown, grown);
}

static int claim_block(int file, struct trace_header *header, uint64_t *next_number, size_t *used) {
    size_t offset;
    int error = find_empty_block(file, header, &offset);
    if (error)
        return error;
    header->used = disk_file_size();
    uint8_t storage[2 * LONGEST_NUMBER];
    struct encoder number = encoder_over(storage, sizeof storage);
    put_number(&number, (*next_number)++);
    if (!(error = write_record(file, &offset, RECORD_BLOCK, &number)))
        *used = offset;
    return error;
}

int ring_claim_reusable_block(int file, struct trace_header *header, size_t *used) {
    int error = claim_block(file, header, &ring.next_reusable_number, used);
    if (!error)
        ring.newest_reusable = *used / TRACE_BLOCK_SIZE * TRACE_BLOCK_SIZE;
    return error;
}

int ring_append_lasting(int file, struct trace_header *header, enum record_type type, const struct encoder *payload) {
    size_t total = sizeof(struct record_header) + encoded_size(payload);
    if (!ring.lasting_used || ring.lasting_used % TRACE_BLOCK_SIZE + total >= TRACE_BLOCK_SIZE) {
        int error = claim_block(file, header, &ring.next_lasting_number, &ring.lasting_used);
        if (error)
            return error;
        ring.lasting_blocks++;
    }
    return write_record(file, &ring.lasting_used, type, payload);
}

void ring_start_empty(struct trace_header *header, size_t limit) {
    ring = (struct ring){.limit = limit,
                         .lasting_blocks = 1,
                         .next_lasting_number = 1,
                         .next_reusable_number = FIRST_REUSABLE_NUMBER,
                         .lasting_used = TRACE_HEADER_SIZE};
    header->limit = limit;
    header->used = disk_file_size();
}

int ring_start_full(int file, struct trace_header *header, int cause) {
    size_t size = disk_file_size(), blocks = size / TRACE_BLOCK_SIZE, kept;
    if (size % TRACE_BLOCK_SIZE || blocks < 1 + FEWEST_REUSABLE_BLOCKS)
        return cause;
    // The header's block is never reused, but its calls are the oldest.
    int error = drop_all_but_findings(file, header, TRACE_HEADER_SIZE, &kept);
    if (error)
        return error;
    ring = (struct ring){.lasting_blocks = 1,
                         .next_lasting_number = blocks,
                         .next_reusable_number = FIRST_REUSABLE_NUMBER,
                         .newest_reusable = size - TRACE_BLOCK_SIZE};
    header->plain_blocks = blocks;
    header->used = size;
    stop_growing(header, cause);
    return 0;
}
